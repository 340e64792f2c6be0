"""A run folder of `respell cluster`, for programs that let a person work on it."""

import threading
from collections.abc import Collection, Iterable
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from respell.errors import require
from respell.variants.active.rounds import Round
from respell.variants.candidates.pairs import pack, unpack
from respell.variants.clustering.clusters import Cluster
from respell.variants.corpus.concordance import Context, read_contexts
from respell.variants.labels.scheme import LABELS, WordPair, ordered
from respell.variants.labels.store import LabelStore
from respell.variants.settings import Settings
from respell.variants.workspace.files import CONCORDANCE, LAST_ROUND, SCORES
from respell.variants.workspace.pair_scores import PairScores
from respell.variants.workspace.round_log import read_rounds
from respell.variants.workspace.snapshot import Link, Snapshot


class Progress(NamedTuple):
    words: int
    labels: int
    queued: int
    untrained: int
    """Labels added since the last round of training."""


def is_project(folder: Path) -> bool:
    return (folder / SCORES).is_file()


class Project:
    """A run folder of `respell cluster`. Decisions are stored with `source` as their author.

    Every call reflects the labels and scores on disk, whoever wrote them. Threads may share one project.
    Methods that store a decision return its action id, for `project.labels.undo`. Only `retrain` loads torch.
    """

    def __init__(self, folder: Path, source: str = "review") -> None:
        Settings.load(folder)
        require(is_project(folder), f"{folder} has no scored pairs yet; run `respell cluster out={folder}`")
        self.folder = folder
        self.source = source
        self.labels = LabelStore(folder)
        self._lock = threading.Lock()
        self._stamp: object = None
        self._seen: object = None

    def _view(self) -> Snapshot:
        with self._lock:
            status = (self.folder / SCORES).stat()
            if (stamp := (status.st_ino, status.st_mtime_ns)) != self._stamp:
                self._scores, self._stamp = PairScores.load(self.folder), stamp
            settings = Settings.load(self.folder).clusters
            if (seen := (stamp, self.labels.revision(), settings)) != self._seen:
                self._latest = Snapshot(self._scores, self.labels.current(), self.labels.heads(), settings)
                self._seen = seen
            return self._latest

    def _numbers(self, words: Iterable[str]) -> list[int]:
        index = self._view().scores.vocabulary.index
        numbers = []
        for word in words:
            require(word in index, f"{word!r} is not in the word list of {self.folder}")
            numbers.append(index[word])
        return numbers

    def frequency(self, word: str) -> int:
        """How often the word occurs; zero if it is not in the list."""
        vocabulary = self._view().scores.vocabulary
        return int(vocabulary.frequencies[vocabulary.index[word]]) if word in vocabulary.index else 0

    def find_words(self, text: str, limit: int = 20) -> list[str]:
        """Words of the list that hold `text`: itself first, then the commonest."""
        found = [word for word in self._view().scores.vocabulary.words if text in word]
        return sorted(found, key=text.__ne__)[:limit]

    def contexts(self, word: str, limit: int = 3) -> list[Context]:
        """Up to five lines, each as `left`, `word` and `right`; none when the run began from a word list."""
        return read_contexts(self.folder / CONCORDANCE, word, limit)

    def questions(self, limit: int = 1) -> list[Link]:
        """The next pairs to ask. None was asked before, or has an answer that follows from others."""
        view = self._view()
        return view.links(view.queue[:limit])

    def question_after(self, first: str, second: str) -> Link | None:
        """The question that will be next however this pair is answered; None if that depends on the answer."""
        view, asked = self._view(), self._numbers((first, second))
        ahead = view.queue[:2][view.queue[:2] != pack(*asked)][:1]
        groups = view.constraints.groups
        if not len(ahead) or np.isin(groups[np.concatenate(unpack(ahead))], groups[asked]).any():
            return None
        return view.links(ahead)[0]

    def pair(self, first: str, second: str) -> Link:
        """Any two words of the list, with their probability and label."""
        a, b = self._numbers((first, second))
        return self._view().links(pack([a], [b]))[0]

    def progress(self) -> Progress:
        """The numbers of `words`, `labels`, `queued` pairs, and `untrained` labels since the last round."""
        view, rounds = self._view(), self.rounds()
        labels = len(view.constraints.pairs)
        untrained = max(0, labels - (rounds[-1].labels if rounds else 0))
        return Progress(len(view.scores.vocabulary), labels, len(view.queue), untrained)

    def last_training(self) -> int:
        """When a run last reached its end, in nanoseconds."""
        return (self.folder / LAST_ROUND).stat().st_mtime_ns if (self.folder / LAST_ROUND).exists() else 0

    def round_size(self) -> int:
        """How many new labels make another round of training worth its time."""
        rounds = self.rounds()
        return Settings.load(self.folder).questions.round_size(rounds[-1].labels if rounds else 0)

    def rounds(self) -> list[Round]:
        """What each round of labels brought, as in rounds.json. A round's `helps` says whether to go on."""
        return read_rounds(self.folder)

    def clusters(self) -> list[Cluster]:
        """The clusters under the latest labels, the most doubtful first. `retrain` writes their files."""
        return sorted(self._view().clusters, key=lambda cluster: -cluster.doubt)

    def write_clusters(self) -> None:
        """Bring the cluster files up to the latest labels, without training."""
        self._view().write_clusters(self.folder)

    def links(self, words: Collection[str]) -> list[Link]:
        """The scored or labelled pairs among some words: the labelled first, then the likeliest."""
        numbers = np.array(self._numbers(words), np.int64)
        first, second = np.triu_indices(len(numbers), 1)
        links = self._view().links(pack(numbers[first], numbers[second]))
        links = [link for link in links if link.label or link.probability]
        return sorted(links, key=lambda link: (link.label is None, -link.probability))

    def nearby(self, words: Collection[str], limit: int = 20) -> list[str]:
        """Other words that the model links to these, the likeliest first."""
        scores, numbers = self._view().scores, self._numbers(words)
        first, second = unpack(scores.pairs)
        inside = np.isin(first, numbers)
        across = inside != np.isin(second, numbers)
        others = np.where(inside, second, first)[across][np.argsort(-scores.probabilities[across])]
        return [scores.vocabulary.words[number] for number in dict.fromkeys(others.tolist())][:limit]

    def answer(self, first: str, second: str, label: str) -> int:
        """Give a pair a label, such as `"ORT"` or `"UNREL"`, or change the one that it has."""
        return self._decide({ordered(first, second): label}, "answer")

    def drop(self, word: str, cluster: Collection[str]) -> int:
        """Keep a word apart from the others of its cluster. Those that labels joined to it stay together."""
        rest, groups = list(set(cluster) - {word}), self._view().constraints.groups
        own, *others = groups[self._numbers([word, *rest])]
        joined = [other for other, group in zip(rest, others, strict=True) if group == own]
        return self._decide(self._joining(joined) | self._parting([word], rest), "drop")

    def split(self, part: Collection[str], rest: Collection[str]) -> int:
        """Make two clusters of one: each side holds together, and apart from the other."""
        return self._decide(self._joining(part) | self._joining(rest) | self._parting(part, rest), "split")

    def merge(self, words: Collection[str]) -> int:
        """Declare the words variants of each other: those of two clusters, or of one, to confirm it."""
        require(len(set(words)) > 1, "a cluster needs two different words")
        return self._decide(self._joining(words), "merge")

    def choose_head(self, word: str) -> int:
        """Make the word the head form of its cluster."""
        self._numbers([word])
        return self.labels.choose_head(word, self.source)

    def _decide(self, labels: dict[WordPair, str], kind: str) -> int:
        require(all(first != second for first, second in labels), "a pair needs two different words")
        self._numbers({word for pair in labels for word in pair})
        return self.labels.add(labels, self.source, kind)

    def _says(self, pairs: Iterable[WordPair], variants: bool) -> set[WordPair]:
        labels = self._view().labels
        return {pair for pair in pairs if pair in labels and LABELS[labels[pair]].variants is variants}

    def _joining(self, words: Collection[str]) -> dict[WordPair, str]:
        """Link each word to the commonest, and overrule the labels that kept any two apart."""
        numbers = dict(zip(words, self._numbers(words), strict=True))
        hub = min(numbers, key=numbers.__getitem__, default="")
        spokes = {ordered(hub, word) for word in numbers if word != hub}
        pairs = spokes - self._says(spokes, True) | self._says(combinations(sorted(numbers), 2), False)
        return dict.fromkeys(sorted(pairs), "ORT")

    def _parting(self, part: Collection[str], rest: Collection[str]) -> dict[WordPair, str]:
        require(part and rest, "each side needs at least one word")
        pairs = {ordered(*pair) for pair in product(part, rest)}
        return dict.fromkeys(sorted(pairs - self._says(pairs, False)), "UNREL")

    def retrain(self) -> None:
        """Learn from the labels and write the queue and the clusters anew, with the folder's own settings.

        It takes seconds to minutes, waits for any other run on the folder, and does not read the corpus.
        """
        from respell.variants.pipeline import retrain

        retrain(self.folder)
