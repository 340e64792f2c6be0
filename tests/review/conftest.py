import shutil

import pytest


@pytest.fixture
def model_run(toy_model, tmp_path):
    """A folder around a copy of the toy model."""
    return shutil.copytree(toy_model, tmp_path / "run" / "model").parent
