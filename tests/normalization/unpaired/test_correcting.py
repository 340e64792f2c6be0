import time

import pytest

import respell
from respell.commands.main import main
from respell.errors import RespellError
from respell.normalization.channel.corpus import Corpus
from respell.normalization.channel.lexicon import Lexicon
from respell.normalization.unpaired.offers import offers
from respell.normalization.unpaired.questions import Questions
from respell.review.server import open_app
from respell.text.frequencies import language_code


def old_lines(run):
    return (run.parent / "old.txt").read_text().splitlines()[:300]


def test_common_modern_words_are_not_asked_first(first_unpaired_run):
    questions = Questions(first_unpaired_run)
    common = questions.model.state.corpus.words[:10]
    asked = list(questions.open_words())[:20]
    modern = [word for word in common if questions.normalizer.normalize([word]) == [word]]
    assert modern
    assert not set(modern) & set(asked)


def test_a_question_offers_real_words_that_the_model_missed():
    lexicon = Lexicon.build({"the": 0.05, "ran": 0.01, "rang": 0.001}, Corpus.of_counts({}))
    forms = {"rann": 0.6, "ranne": 0.2, "ranned": 0.05, "rane": 0.14, "rang": 0.01}
    assert offers(["ranne"], [forms], lexicon) == [["rann", "rane", "rang", "ran"]]


def test_a_run_without_gold_gets_a_report(unpaired_run, capsys):
    main(["report", str(unpaired_run), "--tracking", "disabled"])
    assert "Words in the lexicon" in capsys.readouterr().out


def test_a_language_may_be_given_by_its_name():
    assert [language_code(name) for name in ("Dutch", "english", "Greek")] == ["nl", "en", "el"]
    with pytest.raises(RespellError, match=r"data\.mono"):
        language_code("Middle Dutch")


@pytest.mark.parametrize("answer", [None, "bobo"])
def test_one_odd_correction_of_a_common_word_stays_in_its_line(unpaired_run, answer):
    questions, lines = Questions(unpaired_run), old_lines(unpaired_run)
    word = questions.model.state.corpus.words[0]
    if answer:
        questions.answer(word, answer)
    before = respell.load(unpaired_run).normalize(lines)
    at = next(at for at, line in enumerate(lines) if line.split()[3] == word)
    target = before[at].split()
    target[3] += "e"
    pairs = [(lines[at], " ".join(target)), ("bada ghy bada", "bada gij bada")]
    tuned = respell.train(pairs, "trainer.max_epochs=1", init=unpaired_run)
    after = tuned.normalize(lines)
    assert after[at] == pairs[0][1]
    assert " ".join(after).count(target[3]) == 1
    changed = [a != b for a, b in zip(" ".join(before).split(), " ".join(after).split(), strict=True)]
    assert sum(changed) < 0.01 * len(changed)
    assert tuned.normalize(["ende ghy"])[0].endswith(" gij")  # a rare word takes one correction


def test_the_later_of_a_correction_and_an_answer_wins_in_proofreading(unpaired_run):
    with open_app(unpaired_run) as app:
        client = app.test_client()
        text = client.post("/api/texts", data="Vi ghy ende vi ende").json["id"]

        def correct(number, form):
            client.post(f"/api/texts/{text}/decide", json={"word": number, "text": form, "everywhere": False})

        def answer(word, form):
            client.post("/api/questions/answer", json={"key": word, "answer": form})

        correct(1, "ghi")
        for word, form in {"ghy": "gij", "ende": "en", "vi": "wij"}.items():
            answer(word, form)
        correct(3, "wy")
        client.post("/api/texts/retraining", json={})
        while (state := client.get("/api/texts/retraining").json)["running"]:
            time.sleep(0.1)
    assert not state["error"]
    retrained = respell.load(unpaired_run / "retrained")
    assert retrained.normalize(["Vi ghy ende vi ende", "ende ghy"]) == ["Wij gij en wy en", "en gij"]
