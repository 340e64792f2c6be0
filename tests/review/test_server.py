import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from threading import Event
from urllib.request import Request, urlopen

import pytest

from respell.commands.main import main
from respell.review.server import listen, open_app
from respell.variants.labels.store import LabelStore
from respell.variants.project import Project
from respell.variants.workspace.pair_scores import PairScores

ANSWER = {"first": "loue", "second": "love", "label": "ORT"}


def post(server, path, body):
    headers = {"Content-Type": "application/json"}
    urlopen(Request(f"{server.url}api/{path}", json.dumps(body).encode(), headers)).close()


@pytest.fixture
def client(staged_run):
    with open_app(staged_run) as app:
        yield app.test_client()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example"},
        {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"},
        {"Sec-Fetch-Site": "same-site"},
        {"Respell-Folder": "another"},
    ],
)
def test_other_hosts_origins_and_folders_are_refused(client, staged_run, headers):
    for response in (
        client.get("/api/next", headers=headers),
        client.post("/api/answer", json=ANSWER, headers=headers),
    ):
        assert response.status_code in (400, 403, 409)
        assert list(response.json) == ["error"]
    assert not LabelStore(staged_run).current()


def test_the_page_itself_is_let_in(client):
    own = {"Host": "localhost:9000", "Origin": "http://localhost:9000", "Sec-Fetch-Site": "same-origin"}
    assert client.post("/api/answer", json=ANSWER, headers=own).status_code == 200
    with client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}) as page:
        assert page.status_code == 200
        assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("answer", [], "JSON object"),
        ("answer", ANSWER | {"label": "MAYBE"}, "unknown label"),
        ("answer", ANSWER | {"first": "absent"}, "not in the word list"),
        ("answer", ANSWER | {"first": "\ud800"}, "not valid Unicode"),
        ("answer", ANSWER | {"first": None}, "first: expected"),
        ("undo", {"action": 10**30}, "out of range"),
        ("merge", {"words": "king"}, "list of words"),
        ("split", {"part": [], "words": ["king", "kyng"]}, "at least one word"),
    ],
)
def test_bad_requests_name_their_cause_and_store_nothing(client, staged_run, path, body, cause):
    assert cause in client.post(f"/api/{path}", json=body).json["error"]
    assert LabelStore(staged_run).revision() == 0


@pytest.mark.parametrize("labels", [["ORT"], ["UNREL"], ["ORT", "UNREL", "SKIP"]])
def test_the_pair_given_with_an_answer_is_the_head_of_the_queue(client, labels):
    pair, given = client.get("/api/next").json["pair"], 0
    while pair:
        body = {"first": pair["first"], "second": pair["second"], "label": labels[given % len(labels)]}
        pair, given = client.post("/api/answer", json=body).json["pair"], given + 1
        assert pair == client.get("/api/next").json["pair"]
    assert given >= 7


def test_search_and_suggestions(client):
    client.post("/api/answer", json=ANSWER)
    client.post("/api/answer", json={"first": "zu", "second": "zu\u0366", "label": "SKIP"})
    for query, firsts in {"": ["zu", "loue"], "SKIP": ["zu"], "LÓVE ORT": ["loue"], "%": []}.items():
        assert [
            row["first"] for row in client.get("/api/labels", query_string={"q": query}).json["labels"]
        ] == firsts
    near = client.post("/api/candidates", json={"q": "", "words": ["kinde"]}).json["clusters"]
    assert [cluster["head"] for cluster in near] == ["king"]


def test_decisions_reach_the_cluster_files(staged_run, serve):
    server = serve(staged_run)
    post(server, "drop", {"word": "kind", "words": ["king", "kind", "kyng", "kynge"]})
    server.process.terminate()
    assert server.process.wait() == 0
    assert ["king", "kyng", "kynge"] in json.loads((staged_run / "clusters.json").read_text()).values()


def test_it_listens_on_loopback_and_passes_over_a_taken_port(client, staged_run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        server = listen(client.application, (port, 0))
        host, chosen = server.socket.getsockname()
        server.close()
        assert host == "127.0.0.1"
        assert chosen != port
        with pytest.raises(SystemExit, match=f"cannot listen on port {port}"):
            main(["review", str(staged_run), "--port", str(port)])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent"], "no such folder"), (["."], "neither a model"), ([".", "--port=70000"], "65535")],
)
def test_the_command_names_a_mistake(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=cause):
        main(["review", *arguments])
    assert not list(tmp_path.iterdir())


def test_confirmed_answers_outlast_a_rerun_of_cluster_and_a_kill(real_run, first_clusters, serve):
    server, done = serve(real_run), Event()
    pairs = list(combinations(sorted(PairScores.load(real_run).vocabulary.words), 2))
    project = Project(real_run)
    project.merge(["svn", "sun"])
    project.split(["fun"], ["phvn"])
    before = project.labels.current()

    def answer(own):
        # Each writer goes over its own few pairs, too few to set off retraining.
        given = 0
        while not done.wait(0.05):
            first, second = own[given % len(own)]
            post(server, "answer", {"first": first, "second": second, "label": "SKIP"})
            given += 1
        return given

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(answer, pairs[n : n + 3]) for n in (0, 3)]
        try:
            main(
                [
                    "cluster",
                    f"corpus={first_clusters.parent / 'corpus.txt'}",
                    "questions.size=12",
                    f"out={real_run}",
                ]
            )
        finally:
            done.set()
        confirmed = sum(writer.result() for writer in writers)
    server.process.kill()
    assert sum(len(project.labels.history(*pair)) for pair in pairs[:6]) == confirmed
    assert before.items() <= project.labels.current().items()
    clusters = [set(words) for words in json.loads((real_run / "clusters.json").read_text()).values()]
    assert any({"svn", "sun"} <= words for words in clusters)
    assert not any({"fun", "phvn"} <= words for words in clusters)


def test_stopping_writes_the_clusters_that_a_killed_server_left_unwritten(staged_run):
    Project(staged_run).answer("love", "kinde", "ORT")
    with open_app(staged_run):
        pass
    assert ["kinde", "loue", "love"] in json.loads((staged_run / "clusters.json").read_text()).values()


def test_a_failure_is_shown_until_any_run_succeeds(real_run):
    with open_app(real_run) as app:
        client, sheet = app.test_client(), real_run / "to_label.csv"
        sheet.write_text("word 1,word 2,label\nsvn,sun,maybe\n")
        assert "line 2: unknown label" in client.post("/api/notices").json["problems"][0]
        progress = client.post("/api/retrain").json
        while progress["retraining"]:
            time.sleep(0.2)
            progress = client.get("/api/progress").json
        assert "unknown label" in progress["error"]
        sheet.write_text("word 1,word 2,label\n")
        main(["cluster", f"out={real_run}"])
        assert client.get("/api/progress").json["error"] is None
        assert client.post("/api/notices").json["problems"] == []


def test_a_search_gives_every_match(real_run):
    words = sorted(PairScores.load(real_run).vocabulary.words)
    pairs = list(combinations(words, 2))[:230]
    LabelStore(real_run).add(dict.fromkeys(pairs, "SKIP"), "test")
    with open_app(real_run) as app:
        pages = [app.test_client().get(f"/api/labels?q=SKIP&start={at}").json for at in (0, 200)]
    assert [(row["first"], row["second"]) for page in pages for row in page["labels"]] == pairs[::-1]
