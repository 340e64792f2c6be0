"""The page's routes for labelling pairs."""

from typing import Any

from flask import Blueprint, request

from respell.review.guard import field, number
from respell.review.marks import mark
from respell.review.rounds import Rounds
from respell.text.folding import searchable
from respell.variants.labels.scheme import LABELS
from respell.variants.project import Project
from respell.variants.workspace.round_log import latest_verdict
from respell.variants.workspace.snapshot import Link

CONTEXTS = 4
PAGE = 200

Json = dict[str, Any]


def _question(project: Project, link: Link) -> Json:
    pair = link.first, link.second
    return link._asdict() | {
        "sides": [
            {
                "marked": marked,
                "frequency": project.frequency(word),
                "contexts": project.contexts(word, CONTEXTS),
            }
            for word, marked in zip(pair, mark(*pair), strict=True)
        ],
        "history": [entry._asdict() for entry in project.labels.history(*pair) if not entry.undone],
    }


def _next(project: Project) -> Json | None:
    return next((_question(project, link) for link in project.questions()), None)


def _progress(project: Project, rounds: Rounds) -> Json:
    # Read first, so that a round which is reported as over has its figures included.
    state = {"retraining": rounds.retrainer.running, "error": rounds.error}
    past = project.rounds()
    latest = latest_verdict(past) if past else None
    return (
        state
        | project.progress()._asdict()
        | {
            "rounds": [each._asdict() for each in past],
            "verdict": latest and {"helps": latest.helps, "text": latest.verdict()},
            "round_size": project.round_size(),
        }
    )


def _why_absent(project: Project, terms: list[str]) -> str | None:
    search = project.watcher.search()
    return next((search.why_absent(term) for term in terms if not search.listed(term)), None)


def routes(project: Project, rounds: Rounds) -> Blueprint:
    api = Blueprint("pairs", __name__, url_prefix="/api")

    @api.get("/meanings")
    def meanings() -> Json:
        return {label: meaning._asdict() for label, meaning in LABELS.items()}

    @api.get("/next")
    def upcoming() -> Json:
        """The head of the queue, unless the pair that the page showed before is still in it."""
        shown = request.args.get("first", ""), request.args.get("second", "")
        pair = _question(project, project.pair(*shown)) if project.is_queued(*shown) else _next(project)
        return {"pair": pair, "progress": _progress(project, rounds)}

    @api.get("/pair")
    def pair() -> Json:
        link = project.pair(request.args["first"], request.args["second"])
        return {"pair": _question(project, link), "progress": _progress(project, rounds)}

    @api.post("/answer")
    def answer() -> Json:
        first, second = field("first", str), field("second", str)
        earlier = [entry.label for entry in project.labels.history(first, second) if not entry.undone]
        # Weighing all labels anew takes most of the time, so where it can wait, it is left to `advance`.
        link = project.question_after(first, second)
        ahead = link and _question(project, link)
        action = project.answer(first, second, field("label", str))
        return {
            "action": action,
            "replaced": earlier[-1] if earlier else None,
            "pair": ahead or _next(project),
        }

    @api.post("/advance")
    def advance() -> Json:
        """Follows each answer, once the next pair is shown."""
        rounds.start_if_due()
        return progress()

    @api.post("/undo")
    def undo() -> Json:
        project.labels.undo(field("action", int), project.source)
        return {}

    @api.get("/labels")
    def search() -> Json:
        terms, start = request.args.get("q", "").split(), number("start") or 0
        wanted = [searchable(term) for term in terms if term not in LABELS]
        labels = set(terms) & set(LABELS) or LABELS
        found = [
            (*pair, label)
            for pair, label in reversed(project.labels.current().items())
            if label in labels and all(term in searchable(" ".join(pair)) for term in wanted)
        ]
        rows = [
            {"first": a, "second": b, "label": label, "marked": mark(a, b)}
            for a, b, label in found[start : start + PAGE]
        ]
        return {
            "total": len(found),
            "labels": rows,
            "reason": None if found else _why_absent(project, wanted),
        }

    @api.post("/notices")
    def notices() -> Json:
        """The page asks every few seconds, so a saved sheet is read and a file that was locked is written."""
        problems, exporter = project.watcher.take_sheets(), project.watcher.exporter
        if exporter.problems:
            exporter.schedule()
        return {
            "problems": [*(exporter.problems | problems).values()],
            "contradictions": len(project.contradictions()),
        }

    @api.get("/progress")
    def progress() -> Json:
        return _progress(project, rounds)

    @api.post("/retrain")
    def retrain() -> Json:
        rounds.start()
        return progress()

    return api
