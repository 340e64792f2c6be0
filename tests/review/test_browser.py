import json

from respell.text.pairs import read_pairs
from respell.variants.features.modern import ModernForms
from respell.variants.labels.store import LabelStore
from respell.variants.project import Project
from respell.variants.workspace.pair_scores import PairScores

SCRIPT = "<script>alert(1)</script>"


def pair(tab):
    return set(tab.texts(".specimen"))


def members(tab):
    return set(tab.texts(".members .word"))


def find(tab, word):
    tab.press("/")
    tab.type(word)
    tab.press("Enter")


def test_label_undo_and_change_an_answer(staged_run, serve, visit):
    tab, store = visit(serve(staged_run).url), LabelStore(staged_run)
    assert sorted(tab.texts(".specimen mark")) == ["u", "u\u0366"]
    assert tab.page.evaluate("document.fonts.ready.then((fonts) => [...fonts][0].status)") == "loaded"
    tab.press("d")
    assert tab.texts(".sides .note") == ["7 times", "1 time"]
    assert tab.texts(".concordance p") == ["for the Loue of gold"]
    tab.press("n")
    assert SCRIPT in pair(tab)
    assert tab.find("main script, main img").count() == 0
    tab.press("ArrowRight")
    assert [*store.current().values()] == ["D", "UNREL", "SKIP"]

    tab.reload()
    assert pair(tab) == {"king", "kyng"}
    tab.press("z")
    assert SCRIPT in pair(tab)
    tab.press("f", "/")
    tab.type("LOU")
    tab.press("Enter")
    assert pair(tab) == {"loue", "love"}
    tab.press("o")
    tab.shows("#status", "ORT in place of UNREL")
    assert [*store.current().values()] == ["D", "FR", "ORT"]
    tab.shows(".training", "3 labelled7 in the queue")

    tab.press("s", "u", "m", "e")
    assert [*store.current().values()][3:] == ["S", "UNC", "MORF-ORT", "SEM"]


def test_a_pair_that_is_asked_again_says_so_and_takes_the_new_answer(staged_run, serve, visit):
    project, scores = Project(staged_run), PairScores.load(staged_run)
    [slip] = project.questions()
    project.answer(slip.first, slip.second, "UNREL")
    scores.trained = project.labels.read().time
    scores.save(staged_run)
    tab = visit(serve(staged_run).url)
    tab.shows(".again", "Asked again")
    assert "Model" not in tab.texts(".work .heading")[0]
    tab.press("o")
    tab.shows("#status", "ORT in place of UNREL")
    assert tab.texts(".again") == []


def test_a_held_key_answers_once_and_an_empty_queue_says_so(staged_run, serve, visit):
    tab = visit(serve(staged_run).url)
    for _ in range(3):
        tab.page.keyboard.down("o")
        tab.settle()
    project = Project(staged_run)
    assert len(project.labels.current()) == 1
    project.labels.add({link[:2]: "SKIP" for link in project.questions(100)}, "test")
    tab.reload()
    tab.shows(".card", "The queue is empty")
    assert tab.find(".choices").is_hidden()


def test_two_tabs_and_a_killed_server_lose_nothing(staged_run, serve, visit):
    server, store = serve(staged_run), LabelStore(staged_run)
    one, two = visit(server.url), visit(server.url)
    one.press("d")
    two.press("o", "o")
    assert [entry.label for entry in store.history("zu", "zu\u0366")] == ["D", "ORT"]
    one.press("z")
    server.process.kill()
    server.process.wait()
    assert store.current() == {("zu", "zu\u0366"): "ORT", ("loue", "love"): "ORT"}

    two.press("n")
    two.shows("#problem", "does not answer")
    assert SCRIPT in pair(two)
    serve(staged_run, server.port)
    two.press("n")
    assert [*store.current().values()] == ["ORT", "ORT", "UNREL"]
    assert two.find("#problem").is_hidden()


def test_labelling_goes_on_while_the_model_retrains(real_run, toy_pairs, serve, visit):
    project = Project(real_run)
    gold = {pair for old, new, *_ in toy_pairs for pair in zip(old.split(), new.split(), strict=True)}
    same = sorted((a, b) for a, b in gold if a != b and (a + b).isalpha() and (a + b).islower())[:6]
    labels = dict.fromkeys(same, "ORT") | {(same[n][1], same[n + 1][1]): "UNREL" for n in range(5)}
    project.labels.add(labels, "test")
    tab = visit(serve(real_run).url)
    tab.press("n")
    tab.shows(".training", "Retraining in the background")
    tab.press("n")
    assert len(project.labels.current()) == 13
    tab.find(".verdict, .failure").wait_for(timeout=180_000)
    tab.shows(".training", "new labels corrected the clusters")
    clusters = json.loads((real_run / "clusters.json").read_text()).values()
    assert all(any({a, b} <= set(words) for words in clusters) for a, b in same)


def test_a_modern_head_shows_until_another_is_chosen(staged_run, serve, visit):
    scores = PairScores.load(staged_run)
    words = scores.vocabulary.words
    forms = {"loue": "luv", "love": "luv", "kinde": "kindly"}
    scores.modern = ModernForms.of(words, [{forms.get(word, word): 0.95} for word in words])
    scores.save(staged_run)
    tab = visit(serve(staged_run).url + "#clusters")
    for word, head in (("loue", "luv"), ("kinde", "kindly")):
        find(tab, word)
        tab.shows("h1 .word", head)
        tab.press("h")
        tab.shows("h1 .word", word)


def test_check_clusters(staged_run, serve, visit):
    def stored():
        return {cluster.head: set(cluster.words) for cluster in Project(staged_run).clusters()}

    tab = visit(serve(staged_run).url + "#clusters")
    tab.press("ArrowDown")
    second = members(tab)
    tab.press("Enter")
    tab.shows("aside > .note", "1 of 4 clusters reviewed")
    assert members(tab) != second
    tab.press("ArrowUp")
    assert members(tab) == {"king", "kind", "kyng", "kynge"}
    assert tab.find(".links a").count() == tab.find(".graph line").count() == 6

    tab.press("ArrowRight", "x")
    assert members(tab) == stored()["king"] == {"king", "kyng", "kynge"}
    tab.press("ArrowRight", "h")
    assert stored()["kyng"] == {"king", "kyng", "kynge"}
    tab.press("Space", "ArrowRight", "Space", "s")
    assert (members(tab), stored()["kyng"]) == ({"king"}, {"kyng", "kynge"})
    tab.press("z")
    tab.reload()
    assert members(tab) == {"king", "kyng", "kynge"}

    find(tab, "kind")
    tab.press("m")
    tab.type("kinde")
    tab.press("Enter")
    assert members(tab) == stored()["kind"] == {"kind", "kinde"}
    tab.find(".links a").press("Enter")
    tab.shows(".card", "Answered before: ORT")
    tab.press("m")
    tab.shows(".links", "MORF-ORT")

    find(tab, "<script")
    assert SCRIPT in members(tab)
    assert tab.find("main script, main img").count() == 0
    find(tab, "absent")
    tab.shows(".card", "No word matches")


def test_proofread(model_run, serve, visit, tmp_path):
    server = serve(model_run)
    tab = visit(server.url)
    tab.page.keyboard.insert_text(f"the svn\n\nthe  drie sea\n{SCRIPT} hpiep eiei hhph phhp\n")
    tab.press("Control+Enter")
    tab.shows(".sheet", "the sun")
    assert tab.texts(".sheet .text mark")[0] == "u"
    assert SCRIPT in tab.texts(".sheet .source .token")
    assert tab.find("main script").count() == 0
    doubts = tab.texts(".waiting li .word:first-child")
    assert tab.texts(".specimen") == doubts[:1]
    tab.press("Enter")
    assert tab.texts(".waiting li .word:first-child") == doubts[1:]

    tab.find(".source .token", has_text="svn").click()
    tab.shows(".specimen", "svn")
    alternative = tab.texts(".candidate .word")[1]
    tab.press("2", "ArrowLeft", "e")
    tab.type("The")
    tab.press("Enter", "ArrowRight", "ArrowRight", "ArrowRight", "e")
    tab.type("wet")
    tab.press("Enter", "z")

    server.process.kill()
    server.process.wait()
    serve(model_run, server.port)
    tab.reload()
    assert tab.download("d", tmp_path / "text").read_text().startswith(f"The {alternative}\n\nthe  dry sea\n")
    assert read_pairs(tab.download("f", tmp_path / "pairs.tsv"))[0][:2] == ("the svn", f"The {alternative}")

    tab.press("t")
    tab.shows(".stored", "3 checked")
    chooser = tab.find("input[type=file]")
    chooser.set_input_files({"name": "big.txt", "mimeType": "text/plain", "buffer": b"a " * 2_500_001})
    tab.shows("#problem", "limit of 5 MB")
    chooser.set_input_files({"name": "año.txt", "mimeType": "text/plain", "buffer": b"the svn\r\n"})
    tab.shows("h1", "año.txt")
    assert tab.download("d", tmp_path / "text").read_bytes() == b"the sun\r\n"


def test_one_history_a_contradiction_and_the_results(staged_run, serve, visit, tmp_path):
    tab, store = visit(serve(staged_run).url), LabelStore(staged_run)
    tab.page.set_viewport_size({"width": 1366, "height": 650})
    tab.find("[data-label=D]").dblclick(delay=150)
    tab.settle()
    assert len(store.current()) == 1
    other = store.add({("loue", "love"): "ORT"}, "another tab")
    tab.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    tab.settle()
    assert pair(tab) == {"loue", "love"}
    store.undo(other)

    tab.press("c")
    tab.shows("main h1", "king")
    tab.press("ArrowRight", "x", "l")
    tab.shows(".sides", "loue")
    tab.press("z")
    tab.shows("#status", "Took back the decision on kind")
    assert "kind" in members(tab)
    tab.press("z")
    tab.shows("#status", "Took back the decision on zu")
    assert not store.current()

    store.add({("kind", "king"): "UNREL", ("king", "kyng"): "ORT", ("kind", "kyng"): "ORT"}, "to_label.csv")
    tab.shows("#notices", "1 contradiction")
    assert tab.find("[data-label=SKIP]").bounding_box()["y"] + 30 < tab.find("footer").bounding_box()["y"]
    tab.press("k")
    tab.shows(".candidate:has-text('set aside')", "kind · king")
    tab.press(str(1 + ["kind · kyng" in text for text in tab.texts(".candidate")].index(True)))
    tab.shows(".card", "No labels contradict")
    tab.press("w")
    tab.shows(".card", "respell train")
    assert ["king", "kyng", "kynge"] in json.loads(tab.download("1", tmp_path / "got").read_text()).values()


def test_new_members_are_offered_one_by_one(staged_run, serve, visit):
    Project(staged_run).merge(["king", "kyng"])
    tab = visit(serve(staged_run).url + "#clusters?word=king")
    tab.shows(".offer", "Does kynge belong here too? 3 times · 2 words on offer")
    tab.press("y")
    tab.shows(".offer", "kind")
    tab.press("n")
    assert (members(tab), tab.find(".offer").count()) == ({"king", "kyng", "kynge"}, 0)
