"""`overwrite=true` and resuming, through the commands."""

import shutil

import pytest
import torch

from respell.commands.main import main
from respell.normalization.training import backnormalization
from respell.normalization.training.callbacks import Progress, Resumable
from respell.runs.collection import find_runs
from respell.runs.products import written
from respell.runs.tracking import read_history

SHORT = "trainer.max_epochs=3"
REVERSE = ("backnormalize=sample", "reverse.network.width=16", "reverse.network.members=1")


def contents(folder):
    """The visible files."""
    files = (path.relative_to(folder) for path in folder.rglob("[!.]*") if path.is_file())
    return {name.as_posix(): (folder / name).read_bytes() for name in files if name.parts[0][0] != "."}


def add_own(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")
    return dict.fromkeys(names, b"mine")


@pytest.fixture
def interrupted(train, monkeypatch):
    """Stop a training in its third epoch."""

    def interrupt(self, trainer, *_):
        if trainer.current_epoch == 2:
            raise KeyboardInterrupt

    def run(*arguments):
        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(Resumable, "SECONDS", 0)
            patch.setattr(Progress, "on_train_batch_end", interrupt)
            train(*arguments)

    return run


@pytest.fixture(scope="module")
def unbroken(train, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    train(out, SHORT)
    return contents(out)


def test_all_that_training_wrote_is_replaced_and_nothing_else(train, unbroken, tmp_path):
    out, test = tmp_path / "run", tmp_path / "test.tsv"
    test.write_text("a phvrie\ta fury\n")
    train(out, *REVERSE, "backnormalize.passes=2", "trainer.max_epochs=1", f"data.test={test}")
    assert contents(out).keys() <= {name.as_posix() for name in written(out)}
    mine = add_own(
        out,
        "proofreading.sqlite",
        "model/README.md",
        "valid/notes/first.txt",
        "test/mine.tsv",
        "synthetic/pass-002/part-00002.tsv",
        "synthetic/reverse/all/model/card.md",
    )
    for pairs in ([f"data.synthetic={out}/synthetic"], [*REVERSE, f"backnormalize.folder={out}/synthetic"]):
        with pytest.raises(SystemExit, match="is an input"):
            train(out, *pairs, "overwrite=true")
    train(out, SHORT, "overwrite=true")
    after = contents(out)
    assert after.keys() == unbroken.keys() | mine.keys()
    assert mine.items() <= after.items()
    assert not (out / "synthetic" / "pass-001").exists()


def test_the_old_run_stays_until_a_stopped_replacement_has_resumed(
    train, interrupted, toy_model, unbroken, tmp_path, capsys
):
    out = shutil.copytree(toy_model.parent, tmp_path / "run")
    before = contents(out)
    with pytest.raises(SystemExit, match="trainer"):
        train(out, SHORT, "overwrite=true", "trainer.accelerator=tpu")
    assert not (out / ".replacement").exists()
    interrupted(out, SHORT, "overwrite=true")
    with pytest.raises(SystemExit, match="trainer"):
        train(out, SHORT, "overwrite=true", "trainer.accelerator=tpu")
    assert contents(out) == before
    assert [run.status() for run in find_runs(out, ["train"])] == ["finished"]
    capsys.readouterr()
    train(out, SHORT, "overwrite=true")
    assert "epoch 1/3" not in capsys.readouterr().err
    assert contents(out)["model/weights.safetensors"] == unbroken["model/weights.safetensors"]
    assert [point["epoch"] for point in read_history(out)] == [1, 2, 3]


def test_a_refused_job_does_not_block_the_corrected_one(train, tmp_path):
    with pytest.raises(SystemExit, match="trainer"):
        train(tmp_path, *REVERSE, "trainer.accelerator=tpu")
    train(tmp_path, "trainer.max_epochs=1")


def cut_short(path):
    path.write_bytes(path.read_bytes()[:1000])


def zero_the_middle(path):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2] + bytes(500) + data[len(data) // 2 + 500 :])


def rename_weights(path):
    state = torch.load(path)
    torch.save(
        state | {"state_dict": {f"old.{key}": value for key, value in state["state_dict"].items()}}, path
    )


@pytest.mark.parametrize("spoil", [cut_short, zero_the_middle, rename_weights])
def test_a_run_that_cannot_resume_starts_again(train, interrupted, unbroken, tmp_path, capsys, spoil):
    interrupted(tmp_path, SHORT)
    spoil(tmp_path / "resume.ckpt")
    train(tmp_path, SHORT)
    assert "training starts again" in capsys.readouterr().err
    after = contents(tmp_path)
    assert after["model/weights.safetensors"] == unbroken["model/weights.safetensors"]
    assert after["history.jsonl"].count(b"\n") == 3


def test_an_evaluation_replaces_its_own_files(toy_model, toy_file, tmp_path):
    command = ["evaluate", f"checkpoint={toy_model}", f"out={tmp_path}", "overwrite=true"]
    main([*command, f"data.valid={toy_file}"])
    mine = add_own(tmp_path, "valid/notes.txt", "test/notes.txt")
    main([*command, f"data.test={toy_file}"])
    after = contents(tmp_path)
    assert mine.items() <= after.items()
    assert "test/predictions.txt" in after and "valid/predictions.txt" not in after


def test_old_pairs_stay_until_all_new_ones_are_there(train, tmp_path, monkeypatch):
    command = ["backnormalize", *train.arguments, "trainer.max_epochs=1", f"out={tmp_path}"]
    with pytest.raises(SystemExit, match="trainer"):
        main([*command, "trainer.accelerator=tpu"])
    main([*command, "backnormalize.passes=2"])
    mine = add_own(tmp_path, "pass-002/checked.tsv", "reverse/notes.txt")
    before, replacing = contents(tmp_path), [*command, "backnormalize.passes=1", "overwrite=true"]
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(backnormalization, "write_pairs", lambda *_: (tmp_path / "no" / "disk").touch())
        main(replacing)
    assert contents(tmp_path) == before
    main(replacing)
    after = contents(tmp_path)
    assert mine.items() <= after.items()
    assert before.keys() - after.keys() == {"pass-002/part-00001.tsv"}
