import csv
import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from scipy.stats import binomtest

import respell
from respell.commands.main import main
from respell.errors import RespellError
from respell.normalization.unpaired.accuracy import Accuracy
from respell.normalization.unpaired.examples import LINES, SAMPLE_SIZE, Examples
from respell.normalization.unpaired.question_sheets import write_sheets
from respell.normalization.unpaired.questions import Questions
from respell.normalization.unpaired.retraining import retrain


def normalized(model, line):
    return respell.load(model).normalize([line])[0]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, table, separator=","):
    with path.open("w", encoding="utf-8", newline="") as file:
        titles = list(dict.fromkeys(title for row in table for title in row))
        writer = csv.DictWriter(file, titles, delimiter=separator)
        writer.writeheader()
        writer.writerows(table)


def fill(path, **answers):
    table = [row | {"answer": answers.pop(row["word"], row["answer"])} for row in rows(path)]
    save(path, table + [{"word": word, "answer": answer} for word, answer in answers.items()])


def modern(word):
    return word.replace("v", "u").replace("ph", "f")


def train_again(run, *overrides):
    data = [f"data.corpus={run.parent / 'old.txt'}", f"data.mono={run.parent / 'modern.tsv'}"]
    main(["train", *data, f"out={run}", "overwrite=true", "trainer.max_epochs=1", *overrides])


def test_an_answer_holds_at_once_whatever_the_guards_say(unpaired_run, tmp_path):
    questions = Questions(unpaired_run)
    for word, answer in {"vi": "wij", "ghy": "iets heel anders", "ende": "En", "d'ander": "d'andere"}.items():
        questions.answer(word, answer)
    line, expected = "Vi, 'ghy' ende/VI d’ander vii", "Wij, 'iets heel anders' En/WIJ d’andere vii"
    passed_on = shutil.copytree(unpaired_run / "model", tmp_path / "passed-on")
    assert normalized(unpaired_run, line) == normalized(passed_on, line) == expected
    retrain(unpaired_run)
    assert normalized(unpaired_run, line) == expected
    assert respell.load(unpaired_run).analyze(["ghy"])[0].words[0].confidence == 1


def test_the_signs_beside_an_answered_word_stay_in_a_target_and_in_its_analysis(unpaired_run):
    fill(unpaired_run / "questions.csv", **{"d'": "de", "ende": "en", "vi": "wij", "ghy": "gij"})
    expected = {
        "d''": "de'",
        "D'’’": "De’’",
        "d''ende": "de'en",
        "ende.vi": "en.wij",
        "(ghy''ende)": "(gij''en)",
    }
    for _ in ("before", "after it has learned them"):
        model = respell.load(unpaired_run)
        assert model.normalize(list(expected)) == list(expected.values())
        assert [each.target for each in model.analyze(list(expected))] == list(expected.values())
        retrain(unpaired_run)


def test_an_undone_answer_is_gone_even_after_it_was_learned(unpaired_run):
    questions = Questions(unpaired_run)
    word = next(word for word in questions.model.state.corpus.words if "v" in word)
    first, second = questions.answer(word, "bobo"), questions.answer(word, "baba")
    questions = retrain(unpaired_run)
    questions.undo(first)
    assert normalized(unpaired_run, word) == "baba"
    questions.undo(second)
    assert normalized(unpaired_run, word) == "bobo"
    questions.undo(first)
    assert normalized(unpaired_run, word) == modern(word)
    assert next(questions.open_words()) == word
    assert not retrain(unpaired_run).model.answers


def test_answers_teach_the_channel_about_other_words(unpaired_run):
    known = [
        word
        for word in respell.load(unpaired_run).model.state.lexicon.words
        if "k" in word and "u" not in word
    ]
    old = {word.replace("k", "qq").replace("f", "ph"): word for word in known[:60]}
    (more := unpaired_run.parent / "more.txt").write_text(
        (unpaired_run.parent / "old.txt").read_text() + " ".join(old)
    )
    main(
        [
            "train",
            f"init={unpaired_run}",
            f"data.corpus={more}",
            "trainer.max_epochs=1",
            f"out={(run := more.parent / 'next')}",
        ]
    )
    questions = Questions(run)
    for word in list(old)[:20]:
        questions.answer(word, old[word])
    others = list(old)[20:]

    def right():
        found = respell.load(run).analyze(others)
        return sum(each.words[0].confidence for each in found if each.target == old[each.source])

    before = right()
    retrain(run)
    assert right() > before


def test_the_later_of_sheet_and_page_wins_and_a_stale_cell_never_does(unpaired_run):
    sheet, questions = unpaired_run / "questions.csv", Questions(unpaired_run)
    fill(sheet, ghy="gij")
    assert normalized(unpaired_run, "Ghy") == normalized(unpaired_run / "model", "Ghy") == "Gij"
    questions.answer("ghy", "jij")
    fill(sheet, ende="en")
    assert normalized(unpaired_run, "ghy ende") == "jij en"
    stale = rows(sheet)
    write_sheets(questions)
    fresh = rows(sheet)
    for path in (sheet, sheet.with_suffix(".tsv")):
        save(path, stale, ";")
        assert normalized(unpaired_run, "ghy ende") == "jij en"
    save(sheet, fresh)
    fill(sheet, ghy="gij", ende="")
    assert respell.load(unpaired_run).model.answers == {"ghy": "gij"}


def test_the_sheet_route(unpaired_run, capsys):
    sheet = unpaired_run / "questions.csv"
    first, second, third, *rest = rows(sheet)
    assert f"[{first['word']}]" in first["line"].lower()
    table = [first | {"answer": "1", "why": "=1+1"}, second | {"answer": "0"}, third | {"answer": "?"}, *rest]
    save(sheet, table, ";")
    main(["review", str(unpaired_run), "--sheets", "--format", "xlsx"])
    assert "holds 2 answers" in capsys.readouterr().out
    model = respell.load(unpaired_run).model
    assert model.answers == {first["word"]: first["candidate 1"], second["word"]: second["word"]}
    assert not model.unlearned()
    written = {row["word"]: row for row in rows(sheet)}
    assert (written[first["word"]]["why"], written[third["word"]]["answer"]) == ("'=1+1", "?")
    book = openpyxl.load_workbook(unpaired_run / "questions.xlsx")
    book.active["B2"] = "anders"
    book.save(unpaired_run / "questions.xlsx")
    assert normalized(unpaired_run, book.active["A2"].value) == "anders"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"word": "qoq", "answer": "en/ende"}, "is no spelling"),
        ({"word": "qoq", "answer": "7"}, "no candidate 7"),
        ({"word": "two words", "answer": "one"}, "not one word"),
        ({"word": "ghy", "answer": "jij"}, "but gij on line 2"),
    ],
)
def test_a_bad_cell_is_named_and_kept(unpaired_run, row, cause):
    save(sheet := unpaired_run / "questions.csv", [{"word": "ghy", "answer": "gij"}, row])
    with pytest.raises(RespellError, match=f"questions.csv, line 3: .*{cause}"):
        respell.load(unpaired_run)
    write_sheets(questions := Questions(unpaired_run))
    assert rows(sheet)[1] == row
    assert questions.answers == {"ghy": "gij"}


def test_a_locked_sheet_holds_up_no_other(unpaired_run, monkeypatch, caplog):
    replace = Path.replace

    def locked(path, target):
        if target.name == "questions.csv":
            raise PermissionError
        return replace(path, target)

    questions = Questions(unpaired_run)
    questions.answer(next(questions.open_tokens()), "gij")
    monkeypatch.setattr(Path, "replace", locked)
    write_sheets(questions)
    assert "questions.csv is out of date" in caplog.text
    assert rows(unpaired_run / "sample.csv")[0]["answer"] == "gij"


def test_training_again_keeps_all_answers(unpaired_run):
    questions = Questions(unpaired_run)
    questions.answer("ghy", "gij")
    questions.answer("vi", "?")
    fill(unpaired_run / "questions.csv", ende="en")
    (given := unpaired_run.parent / "given.tsv").write_text("Qoq\tKok\nghy\tjij\n")
    train_again(unpaired_run, f"data.answers={given}")
    Questions(unpaired_run).answer("ghy", "u")
    noted = rows(unpaired_run / "sample.csv")[0] | {"answer": "gij", "why": "a note"}
    save(unpaired_run / "sample.csv", [noted])
    with (unpaired_run.parent / "old.txt").open("a") as corpus:
        corpus.write("Bada bada.\n")
    train_again(unpaired_run, f"data.answers={given}")
    assert respell.load(unpaired_run).model.answers == {"ghy": "u", "ende": "en", "qoq": "kok"}
    assert rows(unpaired_run / "sample.csv")[-1]["why"] == "a note"
    assert "sample" not in json.loads((unpaired_run / "metrics.json").read_text())
    assert rows(unpaired_run / "questions.csv")[-1]["answer"] == "u"
    assert {"word": "vi", "answer": "?"}.items() <= rows(unpaired_run / "questions.csv")[300].items()


def test_a_child_has_the_lines_and_answers_and_the_later_word_wins(unpaired_run):
    questions, child = Questions(unpaired_run), unpaired_run.parent / "child"
    for key, answer in {"ghy": "gij", "ende": "en", "vi": "?", next(questions.open_tokens()): "x"}.items():
        questions.answer(key, answer)
    (pairs := child.with_name("pairs.tsv")).write_text("bada ghy bada\tbada ghi bada\n")
    main(["train", f"init={unpaired_run}", f"data.train={pairs}", "trainer.max_epochs=1", f"out={child}"])
    assert normalized(child, "bada ghy bada").split()[1] == "ghi"
    later = Questions(child)
    later.answer("ghy", "jij")
    assert normalized(child, "bada ghy bada").split()[1] == "jij"
    assert (later.answers["ende"], later.answers["vi"], later.accuracy().checked) == ("en", "?", 1)
    assert later.examples.lines("ghy") == questions.examples.lines("ghy") != []


def test_the_run_keeps_a_bounded_part_of_the_corpus_outside_the_model(first_unpaired_run):
    examples = Examples(first_unpaired_run)
    corpus = respell.load(first_unpaired_run).model.state.corpus
    assert len(examples.lines(corpus.words[0])) == LINES
    sample = [token.line.word.lower() for token in examples.sample().values()]
    assert len(sample) == SAMPLE_SIZE
    rare = {word for word, count in zip(corpus.words, corpus.counts, strict=True) if count == 1}
    assert sum(word in rare for word in sample) / len(sample) == pytest.approx(
        len(rare) / corpus.counts.sum(), abs=0.03
    )


def test_the_sample_scores_the_model_and_never_teaches_it(unpaired_run, capsys):
    sheet = unpaired_run / "sample.csv"
    table = [row | {"answer": "1"} for row in rows(sheet)]
    asked = {row["word"] for row in rows(unpaired_run / "questions.csv")}
    once = [row for row in table if sum(row["word"] == other["word"] for other in table) == 1]
    wrong = [next(row for row in once if (row["word"] in asked) == is_asked) for is_asked in (True, False)]
    for row in wrong:
        row["answer"] = "anders"
    save(sheet, table)
    main(["review", str(unpaired_run), "--sheets"])
    assert (
        "It has 98% of the corpus's words right (95% interval: 93% to 99%; 100 checked)"
        in capsys.readouterr().out
    )
    assert json.loads((unpaired_run / "metrics.json").read_text())["sample"]["accuracy"] == 98
    assert not respell.load(unpaired_run).model.answers
    # Only the word that the model asked about by itself may count.
    fill(unpaired_run / "questions.csv", **{row["word"]: "anders" for row in wrong})
    (questions := Questions(unpaired_run)).update()
    assert questions.accuracy() == (99, 100, 0)


def test_the_interval_is_wilsons_and_allows_for_tokens_passed_over():
    for right, tokens in [(0, 20), (81, 100), (50, 50)]:
        expected = binomtest(right, tokens).proportion_ci(method="wilson")
        assert Accuracy(right, tokens, 0).interval() == pytest.approx(tuple(expected), abs=1e-9)
    assert Accuracy(80, 90, 10).interval() == (
        Accuracy(80, 100, 0).interval()[0],
        Accuracy(90, 100, 0).interval()[1],
    )
    assert "accuracy" not in Accuracy(5, 5, 0).figures()
