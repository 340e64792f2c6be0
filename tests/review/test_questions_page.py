import json

import respell
from respell.review.server import open_app


def test_answering_by_keyboard(unpaired_run, serve, visit):
    server = serve(unpaired_run)
    tab = visit(server.url)
    tab.page.set_viewport_size({"width": 1366, "height": 650})

    def asked():
        return tab.texts(".specimen")[0]

    def answers():
        return json.loads((unpaired_run / "model" / "config.json").read_text())["vocabulary"]["unlearned"]

    assert [text[1:] for text in tab.texts("nav button")] == ["Questions", "Proofread", "Measure accuracy"]
    assert tab.find(".work .card").evaluate("card => card.scrollHeight <= card.clientHeight")
    first, best = asked(), tab.texts(".option .word")[0]
    assert {text.lower() for text in tab.texts(".concordance b")} == {first}
    tab.find(".option").first.dblclick(delay=60)
    tab.settle()
    assert answers() == {first: best}

    second = asked()
    tab.press("e")
    tab.type("en/of")
    tab.press("Enter")
    tab.shows("#problem", "is no spelling")
    tab.reload()
    assert tab.find(".typing input").input_value() == "en/of"
    tab.find(".typing input").fill("anders")
    tab.press("Enter")
    third = asked()
    tab.press("0", "d", "ArrowRight")
    assert answers() == {first: best, second: "anders", third: third}
    tab.press("z", "z")
    assert (asked(), answers()) == (third, {first: best, second: "anders"})

    tab.press("/")
    tab.type("anders")
    tab.press("Enter")
    assert asked() == second
    tab.press("e")
    tab.type("weer anders")
    tab.press("Enter", "r")
    tab.shows(".training", "Retraining in the background")
    tab.shows(".training", "0 new answers")

    tab.press("m")
    tab.shows(".work .card", "in this line")
    tab.press(*"1" * 20)
    tab.shows(".training", "95% interval: 84% to 100%")
    server.process.terminate()
    server.process.wait()
    assert respell.load(unpaired_run).model.answers == {first: best, second: "weer anders"}
    assert "weer anders" in (unpaired_run / "questions.csv").read_text()


def test_the_page_opens_beside_a_bad_cell_and_proofreading_follows_the_answers(unpaired_run):
    (unpaired_run / "questions.csv").write_text("word,answer\nende,en\nvi,9\n")
    with open_app(unpaired_run) as app:
        client = app.test_client()
        progress = client.post("/api/questions/progress", json={"retrain": False}).json
        assert "questions.csv, line 3: there is no candidate 9" in progress["problems"][0]
        client.post("/api/questions/answer", json={"key": "ghy", "answer": "gij"})
        text = client.post("/api/texts", data="ende ghy").json["id"]
        words = client.get(f"/api/texts/{text}").json["words"]
        assert ["".join(piece for piece, _ in word["text"]) for word in words] == ["en", "gij"]
