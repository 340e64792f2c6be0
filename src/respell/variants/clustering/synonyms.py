"""Clusters as a search engine takes them: synonym rules, and regular expressions."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from respell.text.files import write_json, write_text
from respell.variants.clustering.clusters import Cluster
from respell.variants.corpus.vocabulary import Vocabulary


def _rule(cluster: Cluster) -> str:
    """In Solr's format. The head comes first, since `expand=false` maps the others to it."""
    words = dict.fromkeys([cluster.head, *cluster.words])
    return ", ".join(re.sub(r"[\\,=#]", r"\\\g<0>", word) for word in words)


def write_solr(path: Path, clusters: Sequence[Cluster], vocabulary: Vocabulary) -> None:
    write_text(path, "".join(f"{_rule(cluster)}\n" for cluster in clusters))


def write_elasticsearch(path: Path, clusters: Sequence[Cluster], vocabulary: Vocabulary) -> None:
    """The body of a request to the synonyms API."""
    write_json(path, {"synonyms_set": [{"id": each.name, "synonyms": _rule(each)} for each in clusters]})


def _edges(word: str) -> tuple[str, str]:
    r"""`\b` means the opposite beside an apostrophe."""
    return r"\b" * word[0].isalnum(), r"\b" * word[-1].isalnum()


def _literal(word: str) -> str:
    return re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", word).replace("'", "['’‘ʼ]")


def search_pattern(words: Iterable[str]) -> str:
    """An expression for any of the words, in the syntax that `grep -E`, Python and editors share."""
    groups = groupby(sorted(words, key=_edges, reverse=True), _edges)
    return "|".join(f"{start}({'|'.join(map(_literal, same))}){end}" for (start, end), same in groups)
