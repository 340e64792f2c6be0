import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from respell.commands.main import main
from respell.variants.candidates.pairs import pack
from respell.variants.corpus.concordance import Context, write_concordance
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.workspace.files import CONCORDANCE
from respell.variants.workspace.pair_scores import PairScores

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SCRIPT = "<script>alert(1)</script>"
IMAGE = "<img/src=x/onerror=alert(1)>"
# In the order of the queue.
SCORES = {
    ("zu", "zu\u0366"): 0.55,
    ("loue", "love"): 0.95,
    (SCRIPT, IMAGE): 0.9,
    ("king", "kyng"): 0.9,
    ("king", "kind"): 0.8,
    ("kyng", "kynge"): 0.9,
    ("king", "kynge"): 0.85,
    ("kind", "kyng"): 0.7,
    ("kind", "kynge"): 0.7,
    ("kind", "kinde"): 0.1,
}


@pytest.fixture
def model_run(toy_model, tmp_path):
    """A folder around a copy of the toy model."""
    return shutil.copytree(toy_model, tmp_path / "run" / "model").parent


@pytest.fixture(scope="session")
def first_clusters(toy_pairs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants")
    corpus = folder / "corpus.txt"
    corpus.write_text("".join(f"{pair.source}\n{pair.target}\n" for pair in toy_pairs))
    main(["cluster", f"corpus={corpus}", "questions.size=12", f"out={folder / 'run'}"])
    return folder / "run"


@pytest.fixture
def real_run(first_clusters, tmp_path):
    """A run folder as `respell cluster` leaves it. Twelve labels make a round."""
    return shutil.copytree(first_clusters, tmp_path / "variants")


@pytest.fixture
def staged_run(real_run):
    """A run folder with SCORES in place of the model's, so that tests know the queue and the clusters."""
    vocabulary = Vocabulary.of(Counter(word for pair in SCORES for word in pair) + Counter(king=30, love=6))
    pairs = pack(*zip(*([vocabulary.index[word] for word in pair] for pair in SCORES), strict=True))
    order = np.argsort(pairs)
    PairScores(vocabulary, pairs[order], np.array([*SCORES.values()])[order], pairs).save(real_run)
    lines = [("loue", Context("for the ", "Loue", " of gold")), (SCRIPT, Context(IMAGE, SCRIPT, "&amp;"))]
    write_concordance(real_run / CONCORDANCE, lines)
    return real_run


@pytest.fixture
def serve():
    """Start the real command on a folder; the result has `url`, `port` and `process`."""
    processes = []

    def start(folder, port=0):
        command = [sys.executable, "-m", "respell", "review", str(folder), "--port", str(port)]
        processes.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        address = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())
        return SimpleNamespace(url=address[0], port=int(address[1]), process=process)

    yield start
    for process in processes:
        process.terminate()
        process.wait()
        process.stdout.close()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("the browser tests need chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


class Tab:
    """A page that is used by keyboard, by someone who waits for it after each key."""

    def __init__(self, page, url):
        self.page = page
        self.find = page.locator
        page.goto(url)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def type(self, text):
        self.page.keyboard.type(text)
        self.settle()

    def reload(self):
        self.page.reload()
        self.settle()

    def texts(self, selector):
        return self.find(selector).all_text_contents()

    def shows(self, selector, text):
        expect(self.find(selector)).to_contain_text(text)
        self.settle()

    def download(self, key, path):
        with self.page.expect_download() as started:
            self.press(key)
        started.value.save_as(path)
        return path


@pytest.fixture
def visit(browser):
    """Open a tab. A script error, an alert, or a request for anything but the server fails the test."""
    context = browser.new_context()
    faults = []
    context.on("weberror", lambda event: faults.append(event.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    context.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield lambda url: Tab(context.new_page(), url)
    context.close()
    assert not faults
