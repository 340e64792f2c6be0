"""The files that hold the clusters. Single words with a modern form are in the pairs and the synonyms only."""

from collections.abc import Sequence
from pathlib import Path

from respell.text.files import write_json
from respell.text.pairs import Pair, write_pairs
from respell.text.tables import write_table
from respell.variants.clustering.clusters import ALONE, Cluster
from respell.variants.clustering.synonyms import write_elasticsearch, write_solr
from respell.variants.corpus.vocabulary import Vocabulary

JSON, TABLE, PAIRS = "clusters.json", "clusters.tsv", "pairs.tsv"


def _write_json(path: Path, clusters: Sequence[Cluster], vocabulary: Vocabulary) -> None:
    write_json(path, {cluster.name: cluster.words for cluster in clusters if cluster.status != ALONE})


def _write_table(path: Path, clusters: Sequence[Cluster], vocabulary: Vocabulary) -> None:
    write_table(
        path,
        ("cluster", "token", "frequency", "head", "status", "doubt"),
        (
            (cluster.name, word, frequency, cluster.head, cluster.status, cluster.doubt)
            for cluster in clusters
            if cluster.status != ALONE
            for word, frequency in zip(cluster.words, cluster.frequencies, strict=True)
        ),
    )


def _write_pairs(path: Path, clusters: Sequence[Cluster], vocabulary: Vocabulary) -> None:
    # Words without variants map to themselves, or a normalizer would learn to change every word.
    targets = {
        word: target for each in clusters for word, target in zip(each.words, each.targets, strict=True)
    }
    write_pairs(path, (Pair(word, targets.get(word, word)) for word in vocabulary.words))


FILES = {
    JSON: _write_json,
    TABLE: _write_table,
    PAIRS: _write_pairs,
    "synonyms.txt": write_solr,
    "synonyms.json": write_elasticsearch,
}
