import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Tests of tracking turn it on themselves.
os.environ["WANDB_MODE"] = "disabled"


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("RESPELL_DATA", "")).resolve()
    if not (folder / "ligurian").is_dir():
        pytest.skip("RESPELL_DATA does not hold the real data sets")
    return folder
