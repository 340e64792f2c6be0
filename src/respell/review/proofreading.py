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
from respell.review.corrections import BYTE_ORDER_MARK, corrected, training_pairs
from respell.review.guard import field, number
from respell.review.marks import mark
from respell.review.texts import TextStore, Token
from respell.text.analysis import Analysis, Analyzer
from respell.text.documents.formats import format_of
from respell.text.documents.parts import Options
from respell.text.files import decoding
from respell.text.folding import nfc, tidy
from respell.text.pairs import write_pairs
from respell.text.segments import cut

LISTED = 200
BATCH = 20_000
"""Characters that the model takes at once."""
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


def _batches(text: str) -> Iterator[list[str]]:
    """The lines with their ends, and long lines in parts."""
    batch, size = [], 0
    for line in io.StringIO(text, newline=""):
        for part, gap in cut(line, BATCH):
            batch.append(part + gap)
            size += len(part)
            if size >= BATCH:
                yield batch
                batch, size = [], 0
    yield batch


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


def _download(content: bytes, name: str) -> Response:
    name = regex.sub(r"[^\w.-]+", "_", name)
    return send_file(io.BytesIO(content), "text/plain", as_attachment=True, download_name=name)


def routes(normalizer: Analyzer, store: TextStore) -> Blueprint:
    api = Blueprint("proofreading", __name__, url_prefix="/api/texts")
    one = "/<int(max=1000000000):text>"
    busy = threading.Lock()
    share = 0.0

    def analyses(text: str) -> Iterator[Analysis]:
        nonlocal share
        with busy:
            share = 0.0
            for batch in _batches(text):
                yield from normalizer.analyze(batch)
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
        name, text = _upload()
        prefix = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK)
        return {"id": store.add(name, analyses(text.removeprefix(prefix)), prefix)}

    @api.delete(one)
    def remove(text: int) -> Json:
        store.remove(text)
        return {}

    @api.get(one)
    def show(text: int) -> Json:
        """The page around a word: the one asked for, or the most doubtful."""
        (summary,) = store.summaries(text)
        doubtful, wanted = store.doubtful(text, LISTED), number("word")
        token = doubtful[0] if wanted is None and doubtful else store.token(text, wanted or 0)
        return {
            "summary": summary._asdict(),
            "doubtful": [_shown(each) for each in doubtful],
            "page": token.page,
            "words": [_shown(each) for each in store.page(text, token.page)],
            "word": _shown(token) | {"options": _options(token), "alike": len(store.alike(text, token))},
        }

    @api.post(f"{one}/decide")
    def decide(text: int) -> Json:
        token, chosen = store.token(text, field("word", int)), field("text", str).strip()
        require(len(chosen) <= MAX_WORD, f"a correction is limited to {MAX_WORD:,} characters")
        require(len(chosen.splitlines()) < 2, "a correction cannot hold a line end")
        numbers = [token.number, *(store.alike(text, token) if field("everywhere", bool) else ())]
        return {"action": store.decide(text, numbers, chosen), "count": len(numbers)}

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
            wanted = (store.whole(each.id)[0] for each in reversed(summaries) if each.decided)
            write_pairs(path, (pair for tokens in wanted for pair in training_pairs(tokens)))
            stem = "corrections" if text is None else Path(summaries[0].name).stem
            return _download(path.read_bytes(), f"{stem}.pairs.tsv")

    return api
