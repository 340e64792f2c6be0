"""The page's routes for checking clusters. A decision names the words that the user saw, not a cluster."""

from collections.abc import Iterable, Sequence
from typing import Any

from flask import Blueprint, request

from respell.errors import require
from respell.review.guard import field, number, words
from respell.review.marks import mark
from respell.text.folding import searchable
from respell.variants.clustering.clusters import ALONE, Cluster
from respell.variants.project import Project
from respell.variants.workspace.search import LeftOut

PAGE = 100
LINKS = 300
CONTEXTS = 2

Json = dict[str, Any]


def _holding(project: Project, wanted: Iterable[str]) -> list[Cluster]:
    """Each word's cluster. A word without variants is a cluster of its own."""
    view = project.watcher.snapshot()
    clusters, vocabulary = (
        {word: each for each in view.entries for word in each.words},
        view.scores.vocabulary,
    )

    def alone(word: str) -> Cluster:
        require(word in vocabulary.index, f"{word!r} is not in the word list")
        frequency = int(vocabulary.frequencies[vocabulary.index[word]])
        return Cluster("", (word,), (frequency,), word, (word,), ALONE, 0)

    return list(dict.fromkeys(clusters.get(word) or alone(word) for word in wanted))


def _search(project: Project, text: str) -> list[Cluster | LeftOut]:
    """All that holds the text: the word itself first, then the list's words, then what was left out."""
    wanted, left_out = searchable(text), project.find_left_out(text)
    same = sum(searchable(each.text) == wanted for each in left_out)
    listed = project.find_words(text)
    if listed and searchable(listed[0]) == wanted:
        same = 0
    return [*left_out[:same], *_holding(project, listed), *left_out[same:]]


def _page(project: Project, found: Sequence[Cluster | LeftOut], start: int) -> Json:
    offers = project.watcher.snapshot().offers

    def row(each: Cluster | LeftOut) -> Json:
        if isinstance(each, LeftOut):
            return {"head": each.text, "words": [each.text], "status": "left out", "reason": each.reason}
        return each._asdict() | {"offers": sum(len(offers.get(word, ())) for word in each.words)}

    return {
        "clusters": [row(each) for each in found[start : start + PAGE]],
        "found": len(found),
        "page": PAGE,
    }


def routes(project: Project) -> Blueprint:
    api = Blueprint("clusters", __name__, url_prefix="/api")

    @api.get("/clusters")
    def browse() -> Json:
        text, start = request.args.get("q", "").strip(), number("start") or 0
        every = project.clusters()
        return _page(project, _search(project, text) if searchable(text) else every, start) | {
            "total": len(every),
            "reviewed": sum(cluster.status == "reviewed" for cluster in every),
        }

    @api.get("/cluster")
    def show() -> Json:
        (cluster,) = _holding(project, [request.args["word"]])
        members = sorted(zip(cluster.words, cluster.frequencies, strict=True), key=lambda member: -member[1])
        offers = project.offers(cluster.words)
        return cluster._asdict() | {
            "members": [
                {"word": word, "frequency": frequency, "marked": mark(word, cluster.head)[0]}
                for word, frequency in members
            ],
            "offers": [
                link._asdict()
                | {
                    "frequency": project.frequency(link.second),
                    "marked": mark(link.second, cluster.head)[0],
                    "contexts": project.contexts(link.second, CONTEXTS),
                }
                for link in offers[:1]
            ],
            "offered": len(offers),
        }

    @api.post("/member")
    def member() -> Json:
        """Context for a word and for its commonest variant, and the cluster's links with its own first."""
        word, cluster = field("word", str), words("words")
        links = sorted(project.links(cluster), key=lambda link: word not in link[:2])
        ranks = project.watcher.snapshot().scores.vocabulary.index
        shown = sorted(cluster, key=lambda each: (each != word, ranks[each]))[:2]
        return {
            "contexts": [project.contexts(each, CONTEXTS) for each in shown],
            "links": [link._asdict() for link in links[:LINKS]],
        }

    @api.post("/candidates")
    def candidates() -> Json:
        """What a cluster could be merged with: what a search finds or, without one, what the model suggests."""
        own, text = set(words("words")), field("q", str).strip()
        near = _search(project, text) if text else _holding(project, project.nearby(own))
        found = [each for each in near if isinstance(each, LeftOut) or not set(each.words) <= own]
        return _page(project, found, field("start", int) if "start" in request.get_json() else 0)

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
