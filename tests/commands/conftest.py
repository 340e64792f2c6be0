import json
import os
from unittest.mock import patch

import pytest

from respell.text.pairs import write_pairs


@pytest.fixture(autouse=True)
def _own_environment():
    """Launchers set variables for their workers."""
    with patch.dict(os.environ):
        yield


@pytest.fixture(scope="session")
def toy_data(toy_pairs, tmp_path_factory):
    """Overrides for a small data set with the sources `a` and `b`."""
    folder = tmp_path_factory.mktemp("sweep-data")
    for part, pairs in {"train": toy_pairs[:60], "valid": toy_pairs[60:75], "test": toy_pairs[75:96]}.items():
        write_pairs(folder / f"{part}.tsv", pairs)
    (folder / "mono.txt").write_text("".join(pair.target + "\n" for pair in toy_pairs[100:]))
    files = (f"data.{file.stem}={file}" for file in sorted(folder.iterdir()))
    return ["data=files", *files]


@pytest.fixture(scope="session")
def quick(toy_data):
    """Overrides for a job of a fraction of a second."""
    network = ["model.network.width=16", "model.network.members=1", "model.network.layers=1"]
    return [*toy_data, *network, "model.rerank=false", "trainer.max_epochs=1"]


@pytest.fixture(scope="session")
def finished():
    """The metrics of the finished jobs of a sweep, by name."""
    return lambda out: {path.parent.name: json.loads(path.read_text()) for path in out.glob("*/metrics.json")}
