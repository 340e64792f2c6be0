"""The page's routes for labels that contradict each other."""

from typing import Any

from flask import Blueprint

from respell.errors import require
from respell.review.guard import words
from respell.variants.project import Project
from respell.variants.workspace.snapshot import Link

Json = dict[str, Any]


def routes(project: Project) -> Blueprint:
    api = Blueprint("contradictions", __name__, url_prefix="/api")

    def label(link: Link, overruled: list[Link]) -> Json:
        entries = [entry for entry in project.labels.history(link.first, link.second) if not entry.undone]
        return entries[-1]._asdict() | {"overruled": link in overruled}

    @api.get("/contradictions")
    def show() -> Json:
        return {
            "contradictions": [
                {
                    "circle": [label(link, each.overruled) for link in each.circle],
                    "overruled": [link._asdict() for link in each.overruled],
                }
                for each in project.contradictions()
            ]
        }

    @api.post("/reverse")
    def reverse() -> Json:
        firsts, seconds = words("firsts"), words("seconds")
        require(len(firsts) == len(seconds), "firsts and seconds must be equally long")
        return {"action": project.reverse(list(zip(firsts, seconds, strict=True)))}

    return api
