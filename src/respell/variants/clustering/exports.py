"""The files that hold the clusters."""

from collections.abc import Sequence
from pathlib import Path

from respell.text.files import write_json
from respell.text.pairs import Pair, write_pairs
from respell.text.tables import write_table
from respell.variants.clustering.clusters import Cluster
from respell.variants.corpus.vocabulary import Vocabulary

FILES = JSON, TABLE, PAIRS = "clusters.json", "clusters.tsv", "pairs.tsv"


def write_clusters(folder: Path, clusters: Sequence[Cluster], vocabulary: Vocabulary) -> None:
    write_json(folder / JSON, {cluster.name: cluster.words for cluster in clusters})
    write_table(
        folder / TABLE,
        ("cluster", "token", "frequency", "head", "status", "doubt"),
        (
            (cluster.name, word, frequency, cluster.head, cluster.status, cluster.doubt)
            for cluster in clusters
            for word, frequency in zip(cluster.words, cluster.frequencies, strict=True)
        ),
    )
    # Words without variants map to themselves, or a normalizer would learn to change every word.
    heads = {word: cluster.head for cluster in clusters for word in cluster.words}
    write_pairs(folder / PAIRS, (Pair(word, heads.get(word, word)) for word in vocabulary.words))
