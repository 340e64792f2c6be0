"""The page's routes for checking clusters. A decision names the words that the user saw, not a cluster."""

from collections.abc import Iterable
from typing import Any

from flask import Blueprint, request

from respell.review.guard import field, number, words
from respell.review.marks import mark, searchable
from respell.variants.clusters import Cluster
from respell.variants.project import Project

PAGE = 100
LINKS = 300
CONTEXTS = 3
CANDIDATES = 12

Json = dict[str, Any]


def _holding(project: Project, wanted: Iterable[str]) -> list[Cluster]:
    """Each word's cluster. A word without variants is a cluster of its own."""
    clusters = {word: cluster for cluster in project.clusters() for word in cluster.words}
    return [
        clusters.get(word) or Cluster("", (word,), (project.frequency(word),), word, "no variants", 0)
        for word in wanted
    ]


def routes(project: Project) -> Blueprint:
    api = Blueprint("clusters", __name__, url_prefix="/api")

    @api.get("/clusters")
    def browse() -> Json:
        text, start = request.args.get("q", "").strip(), number("start") or 0
        found = every = project.clusters()
        if wanted := searchable(text):
            found = [cluster for cluster in every if wanted in searchable(" ".join(cluster.words))]
            found.sort(key=lambda cluster: wanted not in map(searchable, cluster.words))
            found += [each for each in _holding(project, project.find_words(text)) if len(each.words) == 1]
        return {
            "clusters": [cluster._asdict() for cluster in found[start : start + PAGE]],
            "found": len(found),
            "page": PAGE,
            "total": len(every),
            "reviewed": sum(cluster.status == "reviewed" for cluster in every),
        }

    @api.get("/cluster")
    def show() -> Json:
        (cluster,) = _holding(project, [request.args["word"]])
        members = sorted(zip(cluster.words, cluster.frequencies, strict=True), key=lambda member: -member[1])
        return cluster._asdict() | {
            "members": [
                {"word": word, "frequency": frequency, "marked": mark(word, cluster.head)[0]}
                for word, frequency in members
            ]
        }

    @api.post("/member")
    def member() -> Json:
        """A word's lines of context, and its cluster's links with its own first."""
        word = field("word", str)
        links = sorted(project.links(words("words")), key=lambda link: word not in link[:2])
        return {
            "contexts": project.contexts(word, CONTEXTS),
            "links": [link._asdict() for link in links[:LINKS]],
        }

    @api.post("/candidates")
    def candidates() -> Json:
        """What a cluster could be merged with: what a search finds or, without one, what the model suggests."""
        own, text = words("words"), field("q", str).strip()
        near = project.find_words(text) + project.find_words(text.lower()) if text else project.nearby(own)
        found = {cluster: None for cluster in _holding(project, near) if not set(cluster.words) <= set(own)}
        return {"clusters": [cluster._asdict() for cluster in list(found)[:CANDIDATES]]}

    @api.post("/drop")
    def drop() -> Json:
        return {"action": project.drop(field("word", str), words("words"))}

    @api.post("/split")
    def split() -> Json:
        part = set(words("part"))
        return {"action": project.split(part, set(words("words")) - part)}

    @api.post("/merge")
    def merge() -> Json:
        return {"action": project.merge(words("words"))}

    @api.post("/head")
    def head() -> Json:
        return {"action": project.choose_head(field("word", str))}

    return api
