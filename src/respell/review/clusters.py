"""The page's routes for checking clusters. A decision names the words that the user saw, not a cluster."""

from collections.abc import Iterable
from typing import Any

from flask import Blueprint, request

from respell.review.exporting import Exporter
from respell.review.guard import field, number, words
from respell.review.marks import mark, searchable
from respell.variants.clustering.clusters import Cluster
from respell.variants.corpus.lowercasing import lower
from respell.variants.project import Project

PAGE = 100
LINKS = 300
CONTEXTS = 2
CANDIDATES = 12

Json = dict[str, Any]


def _holding(project: Project, wanted: Iterable[str]) -> list[Cluster]:
    """Each word's cluster. A word without variants is a cluster of its own."""
    clusters = {word: cluster for cluster in project.clusters() for word in cluster.words}
    return [
        clusters.get(word) or Cluster("", (word,), (project.frequency(word),), word, "no variants", 0)
        for word in wanted
    ]


def routes(project: Project, exporter: Exporter) -> Blueprint:
    api = Blueprint("clusters", __name__, url_prefix="/api")

    def stored(action: int) -> Json:
        exporter.schedule()
        return {"action": action}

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
        """Context for a word and for its commonest variant, and the cluster's links with its own first."""
        word, cluster = field("word", str), words("words")
        links = sorted(project.links(cluster), key=lambda link: word not in link[:2])
        shown = sorted(cluster, key=lambda each: (each != word, -project.frequency(each)))[:2]
        return {
            "contexts": [project.contexts(each, CONTEXTS) for each in shown],
            "links": [link._asdict() for link in links[:LINKS]],
        }

    @api.post("/candidates")
    def candidates() -> Json:
        """What a cluster could be merged with: what a search finds or, without one, what the model suggests."""
        own, text = words("words"), field("q", str).strip()
        near = project.find_words(text) + project.find_words(lower(text)) if text else project.nearby(own)
        found = {cluster: None for cluster in _holding(project, near) if not set(cluster.words) <= set(own)}
        return {"clusters": [cluster._asdict() for cluster in list(found)[:CANDIDATES]]}

    @api.post("/drop")
    def drop() -> Json:
        return stored(project.drop(field("word", str), words("words")))

    @api.post("/split")
    def split() -> Json:
        part = set(words("part"))
        return stored(project.split(part, set(words("words")) - part))

    @api.post("/merge")
    def merge() -> Json:
        return stored(project.merge(words("words")))

    @api.post("/head")
    def head() -> Json:
        return stored(project.choose_head(field("word", str)))

    return api
