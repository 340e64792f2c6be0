import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import respell
from respell.errors import RespellError
from respell.review.corrections import corrected, training_pairs
from respell.review.guard import MAX_UPLOAD
from respell.review.marks import mark
from respell.review.server import open_app
from respell.review.texts import TextStore
from respell.review.tokens import JOINED, PAGE, Token, refreshed
from respell.text.folding import searchable
from respell.text.pairs import read_pairs


@pytest.fixture
def client(model_run):
    with open_app(model_run) as app:
        yield app.test_client()


def add(client, text, **query):
    response = client.post("/api/texts", data=text, query_string=query)
    assert response.status_code == 200, response.json
    return f"/api/texts/{response.json['id']}"


def decide(client, text, word, spelling, everywhere=False):
    body = {"word": word, "text": spelling, "everywhere": everywhere}
    return client.post(f"{text}/decide", json=body).json["action"]


def token(source, target=None, chosen=None, gap=" ", line=1, confidence=1.0):
    return Token(
        0, 0, line, gap, source, target or source, confidence, "[]", chosen, None if chosen is None else 1
    )


def pairs_of(tokens, known=True):
    return [pair[:2] for pair in training_pairs([tokens], lambda word: known)]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('phvnie \t\r\n\u00a0\u2028\u0364\ufeff<&"ß😀', max_size=40))
def test_choosing_every_original_gives_the_file_back(client, content):
    content += "svn\r\n"
    text = add(client, content.encode(), name="letter.txt")
    for word in client.get(text).json["words"]:
        decide(client, text, word["number"], "".join(piece for piece, _ in word["source"]))
    assert client.get(f"{text}/corrected").data == content.encode()


def test_readings_and_confidence_are_those_of_the_python_api(client, toy_model):
    line = "the svn phie hpiep eiei hhph phhp"
    (analysis,) = respell.load(toy_model).analyze([line])
    text = add(client, line)
    assert client.get(f"{text}/corrected").text == analysis.target
    for number, word in enumerate(analysis.words):
        best, *others = client.get(text, query_string={"word": number}).json["word"]["options"]
        assert best["probability"] == pytest.approx(word.confidence)
        assert [o["text"] for o in others if o["probability"] is not None] == [
            a.text for a in word.alternatives
        ]
    shown = client.get(text).json
    doubts = sorted(word.confidence for word in analysis.words if word.confidence < 0.9)
    assert doubts
    assert [word["confidence"] for word in shown["doubtful"]] == pytest.approx(doubts)
    assert shown["word"]["confidence"] == pytest.approx(doubts[0])


def test_undo_restores_what_another_tab_decided(client):
    text = add(client, "svn svn svn")
    decide(client, text, 2, "moon")
    everywhere = decide(client, text, 0, "son", everywhere=True)
    assert client.get(f"{text}/corrected").text == "son son moon"
    later = decide(client, text, 1, "sin")
    client.post(f"{text}/undo", json={"action": everywhere})
    assert client.get(f"{text}/corrected").text == "sun sin moon"
    again = decide(client, text, 1, "sen")
    client.post(f"{text}/undo", json={"action": again})
    assert client.get(f"{text}/corrected").text == "sun sin moon"
    for _ in range(2):
        client.post(f"{text}/undo", json={"action": later})
        assert client.get(f"{text}/corrected").text == "sun sun moon"


def test_pairs_come_back_as_training_data(client, tmp_path):
    first, second = add(client, '\ufeff"svn,\nthe sea\n'), add(client, "phvn")
    decide(client, first, 0, '"Sun;')
    decide(client, second, 0, "=fun")
    path = tmp_path / "pairs.tsv"
    path.write_bytes(client.get("/api/texts/pairs").data)
    assert [pair[:2] for pair in read_pairs(path)] == [('"svn,', '"Sun;'), ("phvn", "=fun")]


def test_pairs_leave_out_unchecked_guesses():
    tokens = [
        token("ye", "the"),
        token("olde", "olde", "old", confidence=0.2),
        token("shoppe", "shopp", confidence=0.3),
        token("sign"),
        token("vnseen", "unseen", gap="\n", line=2),
    ]
    assert pairs_of(tokens) == [("ye olde", "the old")]


@pytest.mark.parametrize(("known", "expected"), [(False, ("a", "an")), (True, ("a wch", "an wch"))])
def test_an_unchecked_word_does_not_contradict_a_correction_unless_the_model_knows_it(known, expected):
    tokens = [token("wch,", chosen="which,"), token("a", chosen="an", line=2), token("wch", line=2)]
    assert pairs_of(tokens, known) == [("wch,", "which,"), expected]


def test_of_two_corrections_of_one_line_the_later_is_taught():
    tokens = [token("ye", chosen="you")._replace(action=2), token("ye", chosen="the", line=2)]
    assert pairs_of(tokens) == [("ye", "you")]


@pytest.mark.parametrize(
    ("halves", "chosen", "expected"),
    [
        (("my", "selfe"), ("myself", JOINED), ("a my selfe b", "a myself b")),
        (("my", "selfe"), ("myself", ""), ("a my selfe b", "a myself b")),
        (("my", "selfe"), ("", "myself"), ("a my selfe b", "a myself b")),
        (("vn-", "cle"), ("uncle", JOINED), ("a vncle b", "a uncle b")),
        (("Svd-", "Est"), ("Sud-Est", JOINED), ("a Svd-Est b", "a Sud-Est b")),
    ],
)
def test_a_join_across_a_line_end_gives_one_true_pair(halves, chosen, expected):
    first, second = token(halves[0], chosen=chosen[0]), token(halves[1], None, chosen[1], "\n", 2)
    assert pairs_of([token("a"), first, second, token("b", line=2)]) == [expected]


def test_joining_and_parting(client):
    text = add(client, "the svn rvn-\ndle sea, svn, rvn svn rvn.")
    first = client.post(f"{text}/join", json={"word": 2}).json["action"]
    decide(client, text, 3, "rundle")
    assert client.get(f"{text}/corrected").text.startswith("the sun rundle\nsea,")
    decide(client, text, 2, "rvn- dle")
    assert client.get(f"{text}/corrected").text.startswith("the sun rvn-\ndle sea,")
    client.post(f"{text}/undo", json={"action": first})
    assert "no word follows" in client.post(f"{text}/join", json={"word": 8}).json["error"]

    text = add(client, "svn rvn svn, rvn svn sea (svn rvn)")
    client.post(f"{text}/join", json={"word": 0})
    assert client.get(text, query_string={"after": 0}).json["word"]["number"] == 2
    decide(client, text, 0, "sunrun", everywhere=True)
    assert client.get(f"{text}/corrected").text == "sunrun sun, run sun sea (sunrun)"


def test_all_alike_reaches_past_punctuation_also_after_the_fact(client):
    text = add(client, 'svn, "svn" svn. svns svn')
    decide(client, text, 4, "moon")
    decide(client, text, 0, "son;")
    assert client.get(text, query_string={"word": 0}).json["word"]["unchecked"] == 2
    for spelling in ("son", "sin"):
        decide(client, text, 0, f"{spelling};", everywhere=True)
        assert client.get(f"{text}/corrected").text == f'{spelling}; "{spelling}" {spelling}. suns moon'


def test_a_text_is_stored_once(client):
    text = add(client, "\ufeffthe svn\n", name="a.txt")
    decide(client, text, 1, "moon")
    assert add(client, "\ufeffthe svn\n", name="b.txt") == text
    assert client.get(f"{text}/corrected").text == "\ufeffthe moon\n"
    assert len({text, add(client, "\ufeffthe svn\nsea"), add(client, "\ufeffthe svn")}) == 3


def test_every_doubt_is_listed(client):
    text = add(client, "hpiep eiei hhph phhp\n" * 450)
    total = client.get(text).json["summary"]["doubtful"]
    parts = [client.get(text, query_string={"doubt": rank}).json for rank in range(0, total, 200)]
    assert len({word["number"] for part in parts for word in part["doubtful"]}) == total > 400


def test_a_newer_model_joins_and_parts_unchecked_words_only():
    stored = [token("a"), token("b"), token("c d", "cd"), token("e", chosen="E"), token("f")]
    fresh = [token("a b", "ab"), token("c", "C"), token("d", "D"), token("e f", "ef")]
    words = list(refreshed(stored, fresh))
    assert [(word.source, word.text) for word in words] == [
        ("a b", "ab"),
        ("c d", "C D"),
        ("e", "E"),
        ("f", "f"),
    ]


def test_a_store_of_format_1_opens_whole(real_data, tmp_path):
    stored = real_data.parent / "stored" / "3dd9553"
    run = shutil.copytree(stored / "tagger", tmp_path / "run", copy_function=shutil.copyfile)
    run.chmod(0o700)
    with open_app(run) as app:
        client = app.test_client()
        expected = (stored / "tagger.corrected.txt").read_bytes()
        assert client.get("/api/texts/1/corrected").data == expected
        assert client.get("/api/texts/1/pairs").data
        decided = next(word for word in client.get("/api/texts/1").json["words"] if word["decided"])
        action = decide(client, "/api/texts/1", decided["number"], "another")
        client.post("/api/texts/1/undo", json={"action": action})
        assert client.get("/api/texts/1/corrected").data == expected


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        (["ab", "", "c"], "ab c"),
        (["", "ab", "c"], "ab c"),
        (["a", "bc", ""], "a bc"),
        (["", "", "abc"], "abc"),
        (["abc", "", ""], "abc"),
    ],
)
def test_a_deleted_word_takes_one_space_with_it(chosen, expected):
    assert corrected(token("x", chosen=text, gap=" " * bool(n)) for n, text in enumerate(chosen)) == expected


def test_a_text_without_line_ends_is_shown_in_pages(client):
    text = add(client, "the svn " * (7 * PAGE + 1))
    assert client.get(f"{text}/corrected").text == "the sun " * (7 * PAGE + 1)
    shown = client.get(text, query_string={"word": 14 * PAGE}).json
    assert shown["page"] > 5
    assert len(shown["words"]) <= 2 * PAGE
    assert {word["line"] for word in shown["words"]} == {1}


def test_a_deleted_text_is_gone_from_the_disk(client, model_run):
    text = add(client, "the svn", name="confidential.txt")
    decide(client, text, 0, "secretword")
    client.delete(text)
    stored = (model_run / "proofreading.sqlite").read_bytes()
    assert b"confidential" not in stored
    assert b"secretword" not in stored
    add(client, "another")
    assert "no longer stored" in client.get(text).json["error"]


@pytest.mark.parametrize(
    ("data", "query", "cause"),
    [
        (b" \n", {}, "no words"),
        ("café".encode("cp1252"), {"name": "a.txt"}, "a.txt: not utf-8"),
        ("sea".encode("utf-16-le"), {"name": "a.txt"}, "UTF-16"),
        (b"sea", {"encoding": "klingon"}, "unknown encoding"),
        (b"<TEI><p>svn</p></TEI>", {}, "only plain text"),
        (b"PK", {"name": "a.docx"}, "cannot read .docx"),
        (b"a" * 10_001, {}, "limit of 10,000"),
        (b"a " * (MAX_UPLOAD // 2 + 1), {}, "limit of 5 MB"),
    ],
    ids=range(8),
)
def test_bad_uploads_are_refused_with_their_cause(client, data, query, cause):
    assert cause in client.post("/api/texts", data=data, query_string=query).json["error"]
    assert client.get("/api/texts").json == {"texts": []}


def test_a_named_encoding_and_an_odd_file_name(client):
    text = add(client, "€".encode("cp1252"), name='año"\r\nX: y.txt', encoding="cp1252")
    response = client.get(f"{text}/corrected")
    assert response.text == "€"
    assert response.headers["Content-Disposition"].endswith("''a%C3%B1o_X_y.corrected.txt")


def test_texts_are_never_stored_in_a_model_folder(model_run):
    before = sorted((model_run / "model").iterdir())
    with open_app(model_run / "model") as app:
        add(app.test_client(), "svn")
    assert sorted((model_run / "model").iterdir()) == before
    assert len(TextStore(model_run / "model.proofreading.sqlite").summaries()) == 1


def test_the_bundled_model_keeps_its_texts_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_app(Path("bundled")) as app:
        add(app.test_client(), "Ûnn-a rondaninn-a")
    assert len(TextStore(tmp_path / "bundled.proofreading.sqlite").summaries()) == 1


def test_a_newer_store_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "texts")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(RespellError, match="newer respell"):
        TextStore(tmp_path / "texts")


def test_marks_keep_a_letter_with_its_accents():
    assert mark("zu\u0366m", "zum")[0] == [("z", False), ("u\u0366", True), ("m", False)]
    assert mark("e\u0301", "é") == ([("e\u0301", False)], [("é", False)])
    assert mark("booke", "book") == ([("book", False), ("e", True)], [("book", False), ("", True)])
    assert searchable("Vo\u0301óſ") == "voos"


@given(st.text(), st.text())
def test_marks_lose_nothing(first, second):
    assert ["".join(text for text, _ in side) for side in mark(first, second)] == [first, second]
