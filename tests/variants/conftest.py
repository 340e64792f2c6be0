import json
import random
import shutil

import pytest
from omegaconf import OmegaConf

from respell.commands.hydra_support.launch import CONF
from respell.commands.main import main
from respell.text.tables import Column, read_table, write_table


@pytest.fixture(scope="session")
def defaults():
    return OmegaConf.load(CONF / "variants/cluster.yaml")


@pytest.fixture(scope="session")
def gold(tmp_path_factory):
    """An invented language. It swaps k/c, i/y, t/th and final n/m; the endings n, r and s make other words."""
    chance, rows = random.Random(0), {}
    for _ in range(110):
        stem = "".join(chance.choice("ktlmbdkt") + chance.choice("aeioui") for _ in range(3))
        for word in (stem + ending for ending in chance.sample("nrs", chance.randint(1, 2))):
            rows[word] = rows[word.replace("n", "m")] = word
            for old, new in chance.sample([("k", "c"), ("i", "y"), ("t", "th")], 2):
                rows[word.replace(old, new, 1)] = word
    path = tmp_path_factory.mktemp("gold") / "gold.tsv"
    table = [(word, 20 if word == group else chance.randint(2, 9), group) for word, group in rows.items()]
    write_table(path, ("token", "frequency", "group"), table)
    return path


class Folder:
    """A run folder, used as from the command line."""

    def __init__(self, path):
        self.path = path

    def run(self, *arguments):
        main(["cluster", *arguments, f"out={self.path}"])
        return self

    def error(self, *arguments):
        with pytest.raises(SystemExit) as exit:
            self.run(*arguments)
        assert "\n" not in exit.value.code
        return exit.value.code

    def json(self, name):
        return json.loads((self.path / name).read_bytes())

    def table(self, name, *columns):
        return [row.cells for row in read_table(self.path / name, [Column(name) for name in columns])]

    def together(self, *words):
        return any(set(words) <= set(cluster) for cluster in self.json("clusters.json").values())

    def sheet(self, *rows):
        """The argument that takes in these labels."""
        path = self.path.with_name("given.csv")
        write_table(path, ("word 1", "word 2", "label"), rows)
        return f"labels={path}"


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "run")


@pytest.fixture
def other_folder(tmp_path):
    return Folder(tmp_path / "other")


@pytest.fixture(scope="session")
def first_demo(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("demo") / "run").run("experiment=demo").path


@pytest.fixture
def demo(first_demo, folder):
    """The demo's first clusters."""
    shutil.copytree(first_demo, folder.path)
    return folder
