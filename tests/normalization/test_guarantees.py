"""What `Normalizer` promises for every model, even one that has learned nothing."""

import json
import pickle
import re
import shutil
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import respell

texts = st.text(st.sampled_from("vnphiesatAVP.  \t\n\r\xa0é\u0301☧ſ\ufffd7İ") | st.characters(), max_size=40)


@pytest.fixture(scope="module")
def models(train, toy_model, toy_transformer, checkpoints, tmp_path_factory):
    loaded = {"tagger": respell.load(toy_model), "transformer_small": respell.load(toy_transformer)}
    for name, overrides in {
        "transformer": ["tokenizer.vocab_ratio=1.5"],
        "pretrained": [f"model.network.checkpoint={checkpoints['t5']}"],
    }.items():
        out = tmp_path_factory.mktemp(name)
        train(out, *overrides, model=name)
        loaded[name] = respell.load(out)
    return loaded


@pytest.fixture(params=["tagger", "transformer_small", "transformer", "pretrained"], scope="module")
def any_model(request, models):
    return models[request.param]


@pytest.fixture(params=["tagger", "transformer_small"], scope="module")
def trained(request, models):
    return models[request.param]


def test_models_learn_the_toy_spelling_with_its_capitals(trained):
    lines = ["the svn and the phan", "Phvn vnder the tree.", "THE LADIE AND THE SVN"]
    assert trained.normalize(lines) == ["the sun and the fan", "Fun under the tree.", "THE LADY AND THE SUN"]


def test_a_used_normalizer_pickles(any_model):
    lines = ["Phvn vnder the tree.", "the ladie and the svn"]
    before = any_model.analyze(lines)
    assert pickle.loads(pickle.dumps(any_model)).analyze(lines) == before


def test_white_space_stays(trained):
    lines = ["", " ", "\tthe svn  and\xa0phvn \r\n", "rvn\n\nrvn", ""]
    assert trained.normalize(lines) == ["", " ", "\tthe sun  and\xa0fun \r\n", "run\n\nrun", ""]
    assert trained.normalize([]) == []


def test_the_library_changes_nothing_for_the_whole_process():
    program = """
import gc, logging, os, warnings
from concurrent.futures import ThreadPoolExecutor
import threadpoolctl, torch  # the first sets a variable when it is imported

def state():
    with ThreadPoolExecutor() as pool:
        threads = pool.submit(torch.get_num_threads).result()
    collector = gc.isenabled(), gc.get_freeze_count(), gc.get_threshold()
    return threads, collector, dict(os.environ), list(warnings.filters), logging.root.level, logging.root.handlers[:]

torch.set_num_threads(2)
before, during, random = state(), [], torch.get_rng_state()
import respell
model = respell.load()
decode = model.model.decode_batch
model.model.decode_batch = lambda *batch: during.append((torch.get_num_threads(), state())) or decode(*batch)
model.normalize([f"ûnn-a {a}{b}{c}" for a in "bcdfglmn" for b in "aeiouâêô" for c in "bcdfglmn"] + ["a"])
assert during and during == [(1, before)] * len(during) and state() == before
assert torch.equal(random, torch.get_rng_state())
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("mark", [",", "†", "7"])
def test_an_unknown_mark_costs_a_word_no_confidence(models, mark):
    (line,) = models["tagger"].analyze([f"the svn{mark} and the phan{mark} vnder the tree"])
    assert line.target == f"the sun{mark} and the fan{mark} under the tree"
    assert min(word.confidence for word in line.words) > 0.9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: respell.load().normalize(["a", float("nan")]), "index 1 is nan"),
        (lambda: respell.load().analyze([None]), "index 0 is None"),
        (lambda: respell.load(device="abacus"), "cannot use the device"),
        (lambda: respell.load(rules={"vnd": "und"}), "rules must be"),
    ],
)
def test_mistakes_in_python_get_a_clear_error(call, message):
    with pytest.raises(respell.RespellError, match=message):
        call()


def test_unknown_characters_pass_through(any_model):
    line = "o l'é ☧ ꝑ Zena ŋ ½ <s> ▁ \ufffd q\u0303 1876"
    (result,) = any_model.normalize([line])
    assert re.findall(r"[^a-z .]", result) == re.findall(r"[^a-z .]", line)


@pytest.mark.parametrize("line", [". . . . .", "12.50 3,14 1 000 000", "-- ... --"])
def test_words_without_letters_stay(any_model, line):
    assert any_model.normalize([line]) == [line]


def test_words_beside_unknown_characters_are_still_normalized(models):
    assert models["tagger"].normalize(["the ☧ svn☧ «rvn»"]) == ["the ☧ sun☧ «run»"]


def test_a_long_line_is_normalized_as_well_as_the_short_ones_that_the_model_learned(trained, toy_pairs):
    pairs = [pair for pair in toy_pairs if pair.source.islower()] * 2
    (result,) = trained.normalize([" ".join(pair.source for pair in pairs)])
    words = [word for pair in pairs for word in pair.target.split()]
    assert len(words) > 1000
    assert Levenshtein.distance(result.split(), words) <= 0.06 * len(words)


@pytest.mark.parametrize("line", ["A.", ". . . . .", "iiiiiiii", "ie" * 2500, "thesvn" * 830, "phvn " * 40])
def test_nothing_runs_away_or_drops_out(any_model, line):
    (result,) = any_model.normalize([line])
    assert 0.5 * len(line) <= len(result) <= 1.6 * len(line) + 3 * len(line.split())


@settings(max_examples=20)
@given(lines=st.lists(texts, max_size=4))
def test_lines_are_independent_and_ignore_unicode_form(any_model, lines):
    together = any_model.normalize([*lines, "the svn and the sea"])[:-1]
    assert together == [any_model.normalize([line])[0] for line in lines]
    forms = [
        [re.sub(r"\S+", lambda m, f=f: unicodedata.normalize(f, m[0]), s) for s in lines]
        for f in ("NFC", "NFD")
    ]
    assert any_model.normalize(forms[0]) == any_model.normalize(forms[1]) == together


@settings(max_examples=20)
@given(line=texts | texts.map(lambda text: text * 12))
def test_analysis_accounts_for_every_character(any_model, line):
    (analysis,) = any_model.analyze([line])
    assert [analysis.target] == any_model.normalize([line])
    source = target = 0
    for word in analysis.words:
        gap = line[source : word.source_span[0]]
        assert gap == analysis.target[target : word.target_span[0]]
        assert not gap.strip()
        assert analysis.target[slice(*word.target_span)].strip()
        assert all(0 <= other.probability <= word.confidence <= 1 for other in word.alternatives)
        source, target = word.source_span[1], word.target_span[1]
    assert line[source:] == analysis.target[target:]
    assert not line[source:].strip()


def test_a_model_trained_on_tokens_reads_running_text(train, toy_pairs, tmp_path):
    tokens = [
        pair for line in toy_pairs for pair in zip(line.source.split(), line.target.split(), strict=True)
    ]
    path = tmp_path / "tokens.tsv"
    path.write_text("".join(f"{s.strip('.')}\t{t.strip('.')}\n" for s, t in tokens))
    train(tmp_path / "run", f"data.train={path}", "model.schedule.epochs=12")
    assert respell.load(tmp_path / "run").normalize(["The ladie, the svn (drie)."]) == [
        "The lady, the sun (dry)."
    ]


def test_case_is_learned_where_the_data_changes_it(train, toy_pairs, tmp_path):
    path = tmp_path / "nouns.tsv"
    path.write_text("".join(f"{pair.source}\t{pair.target.replace('sun', 'Sun')}\n" for pair in toy_pairs))
    train(tmp_path / "run", f"data.train={path}")
    assert respell.load(tmp_path / "run").normalize(["the svn and the sea"]) == ["the Sun and the sea"]


def test_one_string_is_not_taken_for_a_list(trained):
    with pytest.raises(respell.RespellError, match="list of strings"):
        trained.normalize("the svn")


def rewrite_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "config.json").unlink(), "no model here"),
        (lambda folder: (folder / "config.json").write_text("{"), "damaged JSON"),
        (lambda folder: (folder / "config.json").write_text("[]"), "not a respell model"),
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"x"), "wrong checksum"),
        (lambda folder: (folder / "reranker.safetensors").unlink(), "missing from the model"),
        (lambda folder: rewrite_config(folder, format=99), "upgrade"),
        (lambda folder: rewrite_config(folder, model="os.path"), "would import and run"),
        (lambda folder: rewrite_config(folder, settings={}), "damaged"),
    ],
)
def test_a_damaged_model_gives_one_line(toy_model, tmp_path, damage, message):
    folder = shutil.copytree(toy_model, tmp_path / "moved")
    assert respell.load(folder).normalize(["svn"]) == ["sun"]
    damage(folder)
    with pytest.raises(respell.RespellError, match=message) as caught:
        respell.load(folder)
    assert "\n" not in str(caught.value)


def test_inference_and_help_load_no_more_than_they_need(toy_model):
    program = f"""
import sys, respell
from respell.commands.main import main
main(["--help"])
assert "torch" not in sys.modules
print(respell.load({str(toy_model)!r}).normalize(["svn"]))
assert not {{"pytorch_lightning", "torchmetrics", "transformers", "wandb", "hydra", "scipy"}} & set(sys.modules)
"""
    assert (
        "['sun']"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    )
