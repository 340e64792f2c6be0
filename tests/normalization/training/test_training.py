import json
import random
import shutil
import subprocess
import sys
import time

import pytest
from hydra import compose, initialize_config_dir

import respell
from respell.commands.hydra_support.launch import CONF
from respell.commands.main import main
from respell.commands.train import training_of
from respell.runs.folder import fingerprint
from respell.runs.tracking import read_history
from respell.text.pairs import Pair, write_pairs


def weights(folder):
    return (folder / "model" / "weights.safetensors").read_bytes()


def test_a_run_repeats_exactly_for_its_seed(train, toy_model, tmp_path):
    train(tmp_path / "same")
    train(tmp_path / "other", "seed=1")
    assert weights(tmp_path / "same") == weights(toy_model.parent) != weights(tmp_path / "other")


def test_a_killed_run_resumes_to_the_same_result(train, tmp_path):
    out, longer = tmp_path / "killed", "model.schedule.epochs=12"
    process = subprocess.Popen(
        [sys.executable, "-m", "respell", "train", *train.arguments, longer, f"out={out}"]
    )
    while not (out / "resume.ckpt").exists():
        assert process.poll() is None
        time.sleep(0.005)
    process.kill()
    process.wait()
    assert not (out / "metrics.json").exists()
    with pytest.raises(SystemExit, match="other settings or data"):
        train(out, longer, "seed=1")
    assert train(out, longer) == train(tmp_path / "whole", longer)
    assert weights(out) == weights(tmp_path / "whole")
    assert [point["epoch"] for point in read_history(out)] == list(range(1, 13))


def test_a_transformer_resumes_after_any_epoch(train, tmp_path, interrupted):
    settings = ("trainer.max_epochs=3", "model.network.beam=1")
    train(tmp_path / "whole", *settings, model="transformer")
    with interrupted():
        train(tmp_path / "broken", *settings, model="transformer")
    train(tmp_path / "broken", *settings, model="transformer")
    losses = [
        [point["train/loss"] for point in read_history(tmp_path / name)] for name in ("whole", "broken")
    ]
    assert losses[0] == losses[1]
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


def test_training_stops_early_and_keeps_the_best_model(train, tmp_path):
    # Validation wants the text unchanged, so learning only makes it worse.
    valid = tmp_path / "valid.tsv"
    valid.write_text("the phvn ladie rvn\tthe phvn ladie rvn\n")
    settings = ("model.schedule.epochs=30", "model.schedule.patience=2", "model.schedule.learning_rate=0.002")
    metrics = train(tmp_path / "run", f"data.valid={valid}", "model.rerank=false", *settings)
    curve = [point["valid/cer"] for point in read_history(tmp_path / "run")]
    assert len(curve) < 30
    assert metrics["valid"]["cer"] == min(curve) < curve[-1]


def test_training_does_not_stop_during_the_warm_up(train, tmp_path):
    (tmp_path / "valid.tsv").write_text("the phvn ladie rvn\tthe phvn ladie rvn\n")
    schedule = (f"model.schedule.{each}" for each in ("epochs=6", "patience=1", "warmup_steps=1000"))
    train(tmp_path / "run", f"data.valid={tmp_path / 'valid.tsv'}", "model.rerank=false", *schedule)
    curve = [point["valid/cer"] for point in read_history(tmp_path / "run")]
    assert len(curve) == 6
    assert curve[-2] > curve[0]


def test_a_finished_run_is_not_overwritten_unasked(train, toy_model, tmp_path):
    out = shutil.copytree(toy_model.parent, tmp_path / "run")
    (out / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    with pytest.raises(SystemExit, match="finished run"):
        train(out, "seed=1")
    assert {path: path.read_bytes() for path in before} == before
    train(out, "seed=1", "overwrite=true", "trainer.max_epochs=1")
    assert weights(out) != weights(toy_model.parent)
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ['año 1 d\'or (a=b), "c" [d] #1.tsv', "'x'", "123", "a\\b:c{d}"])
def test_file_names_work_as_typed(train, toy_file, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(toy_file, name)
    assert train(tmp_path / f"run {name}", f"data.train={name}", "trainer.max_epochs=1")["valid"]["lines"] > 0


def test_two_aligned_files_train_the_same_model(train, toy_pairs, toy_model, tmp_path):
    (tmp_path / "old").write_text("\n".join(pair.source for pair in toy_pairs))
    (tmp_path / "new").write_text("\n".join(pair.target for pair in toy_pairs))
    metrics = train(tmp_path / "run", f"data.train={tmp_path}/old", f"data.train_target={tmp_path}/new")
    assert (
        metrics["valid"]["cer"] == json.loads((toy_model.parent / "metrics.json").read_text())["valid"]["cer"]
    )


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("data.train=EMPTY", "no pairs"),
        ("data.train=nowhere.tsv", "nowhere.tsv"),
        ("data.train=null", "no training data"),
        ("data.train_target=EMPTY", "has 240 lines but"),
        ("data.mono=EMPTY", "no text"),
        ("data.source=c", "data.source"),
        ("tokenizer.vocab_ratio=0.5", "at least 1"),
        ("model.network.width=wide", "model.network.width"),
        ("model.network.dropout=1.5", "dropout"),
        ("model.schedule.epochs=0", "epochs"),
        ("epochs=3", "no setting epochs; did you mean model.schedule.epochs"),
        ("model.schedule.epoch=3", "did you mean model.schedule.epochs"),
        ("pairs.tsv", "SETTING=VALUE"),
        ("--multirun --cfg=job", "leave out -m"),
        ("model=nothing", "nothing"),
        ("trainer.precision=7", "trainer"),
        ("trainer.accelerator=abacus", "trainer"),
        ("seed=-1", "seed"),
        ("init=nowhere", "no model here"),
    ],
)
def test_impossible_settings_give_one_line(train, tmp_path, override, message):
    (tmp_path / "empty").touch()
    with pytest.raises(SystemExit, match=message) as caught:
        train(
            tmp_path / "run", *(part.replace("EMPTY", str(tmp_path / "empty")) for part in override.split())
        )
    assert "\n" not in caught.value.code


@pytest.mark.parametrize(
    ("model", "parent"), [("tagger", "toy_model"), ("transformer_small", "toy_transformer")]
)
def test_fine_tuning_learns_new_characters_and_keeps_the_rest(
    train, toy_pairs, tmp_path, request, model, parent
):
    start = request.getfixturevalue(parent)
    path = tmp_path / "new.tsv"
    lines = [pair for pair in toy_pairs if "phan" not in pair.source.lower()]
    path.write_text(
        "".join(
            f"{p.source.replace('s', 'ſ')}\t{p.target.replace('s', 'š').replace('S', 'Š')}\n" for p in lines
        )
    )
    train(tmp_path / "tuned", f"init={start}", f"data.train={path}", "trainer.max_epochs=5", model=model)
    assert respell.load(start).normalize(["the ſea"]) == ["the sea"]
    assert respell.load(tmp_path / "tuned").normalize(["the ſea and the phan"]) == ["the šea and the fan"]


def test_fine_tuning_never_ends_worse_than_its_parent(train, toy_model, tmp_path):
    ruinous = "model.schedule.learning_rate=9 trainer.max_epochs=1 trainer.num_sanity_val_steps=0 model.rerank=false"
    train(tmp_path / "run", f"init={toy_model}", *ruinous.split())
    assert respell.load(tmp_path / "run").normalize(["the svn and the phan"]) == ["the sun and the fan"]


def test_the_demo_shows_before_and_after(tmp_path, capsys):
    main(["train", "experiment=demo", "trainer.max_epochs=3", f"out={tmp_path}"])
    test = json.loads((tmp_path / "metrics.json").read_text())["test"]
    assert test["cer"] < test["copy_cer"] / 3
    assert "before: Wee haue liued" in capsys.readouterr().out


def test_overwriting_spares_what_training_did_not_write(train, toy_file, toy_model, tmp_path):
    mine = tmp_path / "project" / "model" / "config.json"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(SystemExit, match=r"config\.json is in the way"):
        train(tmp_path / "project", "overwrite=true")
    assert mine.read_text() == "mine"

    run = shutil.copytree(toy_model.parent, tmp_path / "run")
    with pytest.raises(SystemExit, match="is an input"):
        train(run, f"init={run}", "overwrite=true")
    with pytest.raises(SystemExit, match="not from a"):
        main(["evaluate", f"checkpoint={run}", f"data.test={toy_file}", f"out={run}", "overwrite=true"])
    assert weights(run) == weights(toy_model.parent)


def test_a_suggested_setting_is_one_of_the_chosen_model():
    with pytest.raises(SystemExit, match=r"did you mean model\.network\.beam\?"):
        main(["train", "model=transformer_small", "beam=3"])


def test_stored_runs_keep_their_fingerprint():
    with initialize_config_dir(str(CONF), version_base="1.3"):
        config = compose("train", ["model=transformer", "logger=csv", "trainer.profiler=simple"])
    training = training_of(config, config.model, 0)
    assert fingerprint(training.identity()) == "0febfabda71e17f89c7d"


def test_scoring_on_the_training_lines_is_pointed_out(toy_model, toy_file, tmp_path, capsys):
    write_pairs(tmp_path / "new.tsv", [Pair("the phan phor the svn", "the fan for the sun")])
    for name, file, learned in (("old", toy_file, True), ("new", tmp_path / "new.tsv", False)):
        main(["evaluate", f"checkpoint={toy_model}", f"data.test={file}", f"out={tmp_path / name}"])
        assert ("has learned most of these lines" in capsys.readouterr().err) == learned


def test_a_parent_that_knows_the_validation_lines_still_passes_its_words_on(
    train, toy_model, toy_file, tmp_path
):
    write_pairs(tmp_path / "few.tsv", [Pair("a svn", "a sun"), Pair("a rvn", "a run")])
    train(tmp_path / "run", f"init={toy_model}", f"data.train={tmp_path}/few.tsv", f"data.valid={toy_file}")
    reranker = respell.load(tmp_path / "run").reranker
    assert "ladie" in reranker.seen.words
    assert "lady" in reranker.lexicons["mono"].words


def test_large_data_gets_batches_of_up_to_twice_the_size(train, tmp_path):
    def steps(most):
        settings = "trainer.max_epochs=1", "model.schedule.batch_characters=60"
        train(tmp_path / str(most), *settings, f"model.schedule.most_batches={most}")
        return read_history(tmp_path / str(most))[0]["step"]

    assert steps(1) == steps(10) < 0.6 * steps(1000)


def test_frequent_abbreviations_are_expanded(train, toy_pairs, tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("".join(f"{p.source} & Xpo\t{p.target} and Christo\n" for p in toy_pairs))
    train(tmp_path / "run", f"data.train={path}")
    assert respell.load(tmp_path / "run").normalize(["the svn & Xpo"]) == ["the sun and Christo"]


def test_held_out_words_are_learned_after_they_are_scored(train, toy_pairs, tmp_path):
    generator = random.Random(0)
    stems = sorted({"".join(generator.choices("lnrst", k=5)) for _ in range(100)})
    rare = [Pair(f"a{stem}", "aeu"[number % 3] + stem) for number, stem in enumerate(stems)]
    write_pairs(tmp_path / "all.tsv", toy_pairs + rare)
    train(tmp_path / "run", f"data.train={tmp_path / 'all.tsv'}")
    scored = json.loads((tmp_path / "run/valid/predictions.json").read_text())
    held = [row for row in scored if row["source"][1:] in stems]
    assert any(row["prediction"] != row["reference"] for row in held)
    saved = respell.load(tmp_path / "run").normalize([row["source"] for row in held])
    assert saved == [row["reference"] for row in held]
    with pytest.raises(SystemExit, match="has learned all of"):
        main(
            [
                "evaluate",
                f"checkpoint={tmp_path / 'run'}",
                f"data.train={tmp_path / 'all.tsv'}",
                f"out={tmp_path / 'e'}",
            ]
        )
    write_pairs(tmp_path / "held.tsv", [Pair(row["source"], row["reference"]) for row in scored])
    train(tmp_path / "child", f"data.valid={tmp_path / 'held.tsv'}", f"init={tmp_path / 'run'}")
    again = json.loads((tmp_path / "child/valid/predictions.json").read_text())
    assert any(row["prediction"] != row["reference"] for row in again if row["source"][1:] in stems)


def test_running_tokens_teach_what_only_the_next_word_decides(train, tmp_path):
    phrases = random.Random(0).choices(["daz\tdass\ner\ter\n", "daz\tdas\nhus\thaus\n", "vnd\tund\n"], k=900)
    (tmp_path / "tokens.tsv").write_text("".join(phrases))
    train(tmp_path / "run", f"data.train={tmp_path / 'tokens.tsv'}", "data.running=true")
    assert respell.load(tmp_path / "run").normalize(["daz hus vnd daz er"]) == ["das haus und dass er"]


@pytest.mark.parametrize("predicted", ["und\ndas\nx\n", "und das x\n"])
def test_running_tokens_are_scored_from_tokens_or_from_lines(tmp_path, predicted):
    (tmp_path / "test.tsv").write_text("vnd\tund\ndaz\tdass\nx\t\n")
    (tmp_path / "out.txt").write_text(predicted)
    files = (
        f"predictions={tmp_path / 'out.txt'}",
        f"data.test={tmp_path / 'test.tsv'}",
        f"out={tmp_path / 'e'}",
    )
    main(["evaluate", "data.running=true", *files])
    assert json.loads((tmp_path / "e/metrics.json").read_text())["test"]["wer"] == 100


def test_scoring_a_file_loads_no_torch(toy_file, toy_pairs, tmp_path):
    (tmp_path / "out.txt").write_text("".join(pair.target + "\n" for pair in toy_pairs))
    code = "import sys; from respell.commands.main import main; main(); assert 'torch' not in sys.modules"
    files = f"predictions={tmp_path / 'out.txt'}", f"references={toy_file}", f"out={tmp_path / 'e'}"
    subprocess.run([sys.executable, "-c", code, "evaluate", *files], check=True)


def test_the_loss_chooses_among_epochs_of_a_warm_up_that_do_not_beat_copying(train, tmp_path):
    line = "the svn and the ladie"
    (tmp_path / "valid.tsv").write_text(f"{line}\t{line}\n")
    settings = "model.schedule.warmup_steps=1200", "model.schedule.epochs=7", "model.rerank=false"
    metrics = train(tmp_path, f"data.valid={tmp_path}/valid.tsv", *settings)
    first, *_, last = history = read_history(tmp_path)
    best = min(history, key=lambda point: point["valid/loss"])
    assert first["valid/cer"] < best["valid/cer"] < last["valid/cer"]
    assert metrics["valid"]["cer"] == pytest.approx(best["valid/cer"], abs=0.01)
