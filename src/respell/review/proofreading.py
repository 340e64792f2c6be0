"""The page's routes for proofreading."""

import io
import json
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import regex
from flask import Blueprint, Response, request, send_file

from respell.errors import require
from respell.review.corrections import corrected
from respell.review.editing import choices, joined, source_of, twins
from respell.review.guard import field, number
from respell.review.marks import mark
from respell.review.texts import TextStore
from respell.review.tokens import BYTE_ORDER_MARK, JOINED, Token, batches, tokenized
from respell.review.tuning import Tuning
from respell.text.analysis import Analysis
from respell.text.documents.formats import format_of
from respell.text.documents.parts import Options
from respell.text.files import decoding
from respell.text.folding import nfc, tidy
from respell.text.pairs import write_pairs

LISTED = 200
"""Doubtful words on one page of their list."""
MAX_NAME = 200
MAX_WORD = 10_000

Json = dict[str, Any]


def _upload() -> tuple[str, str]:
    """The name and the text of what was sent: a file or, without a file name, pasted text."""
    data, file = request.get_data(), tidy(request.args.get("name", ""))[-MAX_NAME:]
    name, encoding = file or "the pasted text", request.args.get("encoding", "").strip() or "utf-8"
    require(
        format_of(name, data[:4096], Options()) == "text",
        f"{name}: only plain text can be proofread here; `respell normalize` takes documents and tables",
    )
    with decoding(name, encoding):
        text = data.decode(encoding)
        text.encode()  # Some codecs let lone surrogates through.
    require("\0" not in text, f"{name}: not {encoding} text; if it is UTF-16, name that encoding")
    longest = max(map(len, text.split()), default=0)
    require(longest, f"{name}: there are no words in it")
    require(longest <= MAX_WORD, f"{name}: a word is longer than the limit of {MAX_WORD:,} characters")
    return file or " ".join(text[:MAX_NAME].split()[:5]) or name, text


def _shown(token: Token) -> Json:
    source, text = mark(token.source, token.text)
    return {
        "number": token.number,
        "line": token.line,
        "gap": token.gap,
        "source": source,
        "text": text,
        "confidence": token.confidence,
        "doubtful": token.doubtful,
        "decided": token.chosen is not None,
        "joined": token.chosen == JOINED,
    }


def _options(token: Token) -> list[Json]:
    """The model's candidates, then the original and the proofreader's own if they are not among them."""
    candidates = dict([(token.target, token.confidence), *json.loads(token.alternatives)])
    for text in (token.source, token.text):
        if nfc(text) not in map(nfc, candidates):
            candidates[text] = None
    return [
        {
            "text": text,
            "probability": probability,
            "marked": mark(token.source, text)[1],
            "original": nfc(text) == nfc(token.source),
            "current": nfc(text) == nfc(token.text),
        }
        for text, probability in candidates.items()
    ]


def _described(store: TextStore, text: int, word: list[Token]) -> Json:
    token, others = word[0], twins(store, text, word)
    if len(word) > 1:
        token = token._replace(source=source_of(word), target=token.text, alternatives="[]")
    options = _options(token)
    if len(word) > 1:
        options[0]["probability"] = None
    counts = {"alike": len(others), "unchecked": sum(twin.unchecked for twin in others)}
    return _shown(token) | counts | {"options": options}


def _asked(store: TextStore, text: int) -> list[Token]:
    """The word at a number, the one after it, or else a doubtful one by its rank."""
    if (before := number("after")) is not None:
        return store.after(text, before) or store.word(text, before)
    if (wanted := number("word")) is not None:
        return store.word(text, wanted)
    return store.doubtful(text, number("doubt") or 0, 1) or store.word(text, 0)


def _decided(store: TextStore, text: int) -> list[Token]:
    """The word that a request decides on. Retraining may have joined it to another since it was shown."""
    word, shown = store.word(text, field("word", int)), request.get_json().get("source")
    require(shown in (None, source_of(word)), "this word has changed meanwhile; look at it again")
    return word


def _download(content: bytes, name: str) -> Response:
    name = regex.sub(r"[^\w.-]+", "_", name)
    return send_file(io.BytesIO(content), "text/plain", as_attachment=True, download_name=name)


def routes(tuning: Tuning) -> Blueprint:
    store = tuning.store
    api = Blueprint("proofreading", __name__, url_prefix="/api/texts")
    one = "/<int(max=1000000000):text>"
    busy = threading.Lock()
    share = 0.0

    def analyses(text: str) -> Iterator[Analysis]:
        nonlocal share
        for batch in batches(text):
            yield from tuning.normalizer().analyze(batch)
            share += sum(map(len, batch)) / len(text)

    @api.get("/progress")
    def progress() -> Json:
        """How much is done of the text that is being normalized."""
        return {"share": share if busy.locked() else None}

    @api.get("")
    def listing() -> Json:
        return {"texts": [summary._asdict() for summary in store.summaries()]}

    @api.post("")
    def add() -> Json:
        """A text that is stored already is opened again, with its decisions and the newest model's candidates."""
        nonlocal share
        name, text = _upload()
        with busy:
            share = 0.0
            if known := store.find(text):
                store.refresh(known, tuning.normalizer())
                return {"id": known, "known": True}
            prefix = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK)
            tokens, tail = tokenized(analyses(text.removeprefix(prefix)), prefix)
            require(tokens, f"{name}: there are no words in it")
            return {"id": store.add(name, tokens, tail), "known": False}

    @api.get("/retraining")
    def retraining() -> Json:
        state = {"running": tuning.retrainer.running, "error": tuning.retrainer.error}
        return state | {"model": tuning.retrained() and str(tuning.folder)}

    @api.post("/retraining")
    def retrain() -> Json:
        tuning.start()
        return retraining()

    @api.delete(one)
    def remove(text: int) -> Json:
        store.remove(text)
        return {}

    @api.get(one)
    def show(text: int) -> Json:
        """The page around a word, and the part of the list of doubts that holds it."""
        (summary,), word = store.summaries(text), _asked(store, text)
        rank = store.rank(text, word[0])
        start = rank % max(summary.doubtful, 1) // LISTED * LISTED
        return {
            "summary": summary._asdict(),
            "doubtful": [_shown(each) for each in store.doubtful(text, start, LISTED)],
            "listed": start,
            "rank": rank,
            "page": word[0].page,
            "words": [_shown(each) for each in store.page(text, word[0].page)],
            "word": _described(store, text, word),
        }

    @api.post(f"{one}/decide")
    def decide(text: int) -> Json:
        word, chosen = _decided(store, text), field("text", str).strip()
        require(len(chosen) <= MAX_WORD, f"a correction is limited to {MAX_WORD:,} characters")
        require(len(chosen.splitlines()) < 2, "a correction cannot hold a line end")
        others = twins(store, text, word) if field("everywhere", bool) else []
        action = store.decide(text, choices(word, chosen, others))
        return {"action": action, "count": len(others) + 1}

    @api.post(f"{one}/join")
    def join(text: int) -> Json:
        word = _decided(store, text)
        following = store.after(text, word[0].number)
        require(following, "no word follows this one")
        rest = dict.fromkeys((token.number for token in [*word[1:], *following]), JOINED)
        return {"action": store.decide(text, {word[0].number: joined(word, following)} | rest), "count": 1}

    @api.post(f"{one}/undo")
    def undo(text: int) -> Json:
        store.undo(text, field("action", int))
        return {}

    @api.get(f"{one}/corrected")
    def corrected_text(text: int) -> Response:
        (summary,), (tokens, tail) = store.summaries(text), store.whole(text)
        return _download((corrected(tokens) + tail).encode(), f"{Path(summary.name).stem}.corrected.txt")

    @api.get("/pairs")
    @api.get(f"{one}/pairs")
    def pairs(text: int | None = None) -> Response:
        summaries = store.summaries(text)
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "pairs.tsv")
            write_pairs(path, tuning.pairs(text))
            stem = "corrections" if text is None else Path(summaries[0].name).stem
            return _download(path.read_bytes(), f"{stem}.pairs.tsv")

    return api
