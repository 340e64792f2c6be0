import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import respell
from respell import RespellError
from respell.commands.hydra_support.launch import from_conf
from respell.normalization.data.splits import DataSettings, read_parts
from respell.normalization.unpaired.material import read_material
from respell.runs.tracking import read_history
from respell.text.files import read_json


def old_spelling(text):
    return text.replace("u", "v").replace("f", "ph")


@pytest.fixture(scope="module")
def model(first_unpaired_run):
    return respell.load(first_unpaired_run)


@pytest.fixture(scope="module")
def modern(first_unpaired_run):
    return [row.split("\t")[0] for row in (first_unpaired_run.parent / "modern.tsv").read_text().splitlines()]


def test_it_reads_words_that_the_corpus_never_had(model, modern):
    unseen = [word for word in modern if old_spelling(word) not in [word, *model.model.state.corpus.words]]
    assert len(unseen) > 100
    read = model.normalize(list(map(old_spelling, unseen)))
    assert sum(map(str.__eq__, read, unseen, strict=True)) >= 0.95 * len(unseen)


def test_modern_text_and_names_stay(model, modern):
    lines = [" ".join(modern[start : start + 10]) for start in range(0, 300, 10)]
    assert model.normalize(lines) == lines
    name = (
        next(word for word in modern if len(word) == 6 and "u" not in word and "f" not in word).title() + "n"
    )
    assert model.normalize([f"{old_spelling(lines[0])} {name}"]) == [f"{lines[0]} {name}"]


@given(st.text("vphaeKV '’“,.-—=&1\t\u00a0ßſ語😀\u0301\ufffd", max_size=40))
def test_nothing_but_letters_changes(model, text):
    def rest(line):
        return re.sub(r"[\w\u0301]+", "", line), re.findall("[1語]", line)

    (analysis,) = model.analyze([text])
    assert rest(analysis.target) == rest(text)
    assert model.normalize([text]) == [analysis.target]
    assert all(0 <= word.confidence <= 1 for word in analysis.words)


def test_a_line_is_read_alike_alone_in_a_batch_and_after_pickling(model, first_unpaired_run):
    lines = [*(first_unpaired_run.parent / "old.txt").read_text().splitlines()[:20], "Phvphv rvkvsa"]
    together = model.normalize(lines)
    assert together != lines
    copy = pickle.loads(pickle.dumps(model))
    assert [copy.normalize([line])[0] for line in lines] == together


def test_training_stops_by_itself_once_the_reading_is_settled(first_unpaired_run):
    history = read_history(first_unpaired_run)
    assert len(history) < 7
    assert history[0]["train/changed"] > 10 > 0.5 >= history[-1]["train/changed"]
    assert read_json(first_unpaired_run / "metrics.json")["corpus"]["rounds"] == len(history)


def test_an_oracle_answers_its_budget_and_each_answer_holds(first_unpaired_run, modern):
    truth = [(old_spelling(word), word) for word in modern] + [("ende", "en"), ("ghy", "jij")]
    tuned = respell.train(None, init=first_unpaired_run, data={"oracle": truth, "budget": 30})
    answers = tuned.model.labels.answers
    assert len(answers) == 30
    assert answers["ende"] == "en"
    assert tuned.normalize(list(answers)) == list(answers.values())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "lij"}, r"only for ar, .*nl, .*data\.mono"),
        ({}, "give data.language=CODE"),
        ({"language": "el"}, "not in the language of data.language=el"),
        ({"language": "is", "corpus": ["Eg vil fara heim."] * 300}, "4 of them different, are too few"),
        ({"mono": ["een twee drie"]}, "too few to stand alone"),
        (
            {"language": "is", "model": "tagger", "answers": [("a", "b")]},
            "a tagger cannot learn from data.answers",
        ),
        ({"language": "is", "teacher.network.rounds": 2}, "it is for a network; add model=tagger"),
        ({"language": "is", "optimizer": "sgd"}, "optimizer has no effect"),
    ],
)
def test_what_cannot_give_a_model_is_refused(first_unpaired_run, tmp_path, settings, message):
    with pytest.raises(RespellError, match=message):
        respell.train(**{"corpus": first_unpaired_run.parent / "old.txt", "out": tmp_path / "run"} | settings)
    assert not (tmp_path / "run" / "model").exists()


def test_a_tagger_learns_what_a_channel_reads_in_the_corpus(train, first_unpaired_run, modern, tmp_path):
    data = [
        f"data.corpus={first_unpaired_run.parent / 'old.txt'}",
        f"data.mono={first_unpaired_run.parent / 'modern.tsv'}",
    ]
    train(tmp_path / "run", "data.train=null", "model=tagger", *data, "model.rerank=false")
    student, lines = (
        respell.load(tmp_path / "run"),
        [" ".join(modern[n : n + 5]) for n in range(1000, 1200, 5)],
    )
    assert student.model.name == "tagger"
    assert sum(map(str.__eq__, student.normalize(list(map(old_spelling, lines))), lines, strict=True)) >= 38


def test_real_icelandic_is_learned_from_its_old_side_and_is_no_danish(real_data):
    splits = read_parts(from_conf(DataSettings, "data", "data=icelandic", "data.test_on=dev"))
    corpus = [pair.source for pair in splits.train[:8000]]
    with pytest.raises(RespellError, match=r"it looks like data\.language=is"):
        respell.train(corpus=corpus, language="da")
    read = respell.train(corpus=corpus, language="IS").normalize([pair.source for pair in splits.test])
    assert sum(word == pair.target for word, pair in zip(read, splits.test, strict=True)) > 0.75 * len(read)


def test_a_long_s_that_the_corpus_lacks_is_an_s(model, modern):
    word = next(word for word in modern if "s" in word and "u" in word)
    assert model.normalize([old_spelling(word).replace("s", "ſ")]) == [word]


def test_common_words_of_a_large_corpus_keep_their_meaning(real_data):
    """Volumes of 17th-century Dutch, whose frequent words could vouch for their own misreadings."""
    volume = sorted(path for path in (real_data / "daghregisters").rglob("*.txt"))[:600]
    model = respell.train(corpus=volume, language="nl", model={"network": {"most_words": 5000}})
    read = model.normalize(["de resident van Batavia en syn volck, die daer een tyt tot Goa waeren"])
    assert read == ["de resident van Batavia en zijn volk, die daar een tijd tot Goa waren"]


def test_a_named_list_gives_counts_and_a_page_like_it_gives_text(data_settings, tmp_path):
    (page := tmp_path / "page.txt").write_text("Folio\t12\nItem\t3\nPeper\t40\n")

    def counts(corpus):
        read = read_material(data_settings(corpus=str(corpus)), tmp_path / "run").corpus
        return dict(zip(read.words, read.counts, strict=True))

    assert counts(page) == {"folio": 12, "item": 3, "peper": 40}
    assert counts(tmp_path) == {"folio": 1, "item": 1, "peper": 1}
