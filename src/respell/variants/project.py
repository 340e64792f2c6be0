"""A run folder of `respell cluster`, for programs that let a person work on it."""

import gc
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from respell.errors import RespellError, require
from respell.text.folding import lower
from respell.variants.active.rounds import Round
from respell.variants.candidates.pairs import pack, unpack
from respell.variants.clustering.clusters import Cluster
from respell.variants.corpus.concordance import Context, read_contexts
from respell.variants.labels.decisions import Labeller
from respell.variants.labels.history import ANSWER, DROP, HEAD, MERGE, PICK, SPLIT, History
from respell.variants.labels.scheme import WordPair, ordered
from respell.variants.settings import Settings
from respell.variants.workspace.files import CONCORDANCE, FINISHED, SCORES
from respell.variants.workspace.round_log import read_rounds
from respell.variants.workspace.search import LeftOut
from respell.variants.workspace.snapshot import Contradiction, Link
from respell.variants.workspace.watcher import Watcher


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
    Methods that store a decision return its action id, for `project.labels.undo`. The result files follow each
    decision in the background, and before the program ends. Only `retrain` loads torch.
    """

    def __init__(self, folder: Path, source: str = "review") -> None:
        Settings.load(folder)
        require(is_project(folder), f"{folder} has no scored pairs yet; run `respell cluster out={folder}`")
        self.folder = folder
        self.source = source
        self.watcher = Watcher(folder)
        self.labels = self.watcher.store
        self._view = self.watcher.snapshot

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

    def find_words(self, text: str, limit: int | None = None) -> list[str]:
        """Words of the list that hold `text`, whatever the case and accents: itself first, then the commonest."""
        return self.watcher.search().listed(text)[:limit]

    def variants(self, word: str) -> list[str]:
        """The spellings of a word or of a modern head in the corpus, the commonest first."""
        search, view = self.watcher.search(), self._view()
        headed = (entry.words for entry in view.entries if lower(entry.head) == lower(word))
        if not (own := set(search.spelled(word)).union(*headed)):
            raise RespellError(search.why_absent(word))
        others = (
            each for cluster in view.clusters if own.intersection(cluster.words) for each in cluster.words
        )
        return sorted(own.union(others), key=view.scores.vocabulary.index.__getitem__)

    def find_left_out(self, text: str) -> list[LeftOut]:
        """What holds `text` in the corpus but not in the list, each with its `text`, `frequency` and `reason`."""
        return self.watcher.search().left_out(text)

    def contexts(self, word: str, limit: int = 3) -> list[Context]:
        """Up to five lines, each as `left`, `word` and `right`; none when the run began from a word list."""
        return read_contexts(self.folder / CONCORDANCE, word, limit)

    def questions(self, limit: int = 1) -> list[Link]:
        """The next pairs to ask. One that has a `label` is asked again, since that may be a mistake."""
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

    def is_queued(self, first: str, second: str) -> bool:
        """Whether the pair is among the `questions`."""
        view = self._view()
        index = view.scores.vocabulary.index
        return first in index and second in index and pack(index[first], index[second]) in view.queue

    def pair(self, first: str, second: str) -> Link:
        """Any two words of the list, with their probability and label."""
        a, b = self._numbers((first, second))
        return self._view().links(pack([a], [b]))[0]

    def progress(self) -> Progress:
        """The numbers of `words`, `labels`, `queued` pairs, and `untrained` labels since the last round."""
        view = self._view()
        untrained = len(History(view.since).labels)
        return Progress(len(view.scores.vocabulary), len(view.constraints.pairs), len(view.queue), untrained)

    def last_training(self) -> int:
        """When a run last reached its end, in nanoseconds."""
        return (self.folder / FINISHED).stat().st_mtime_ns if (self.folder / FINISHED).exists() else 0

    def round_size(self) -> int:
        """How many new labels make another round of training worth its time."""
        rounds = self.rounds()
        return Settings.load(self.folder).questions.round_size(rounds[-1].labels if rounds else 0)

    def rounds(self) -> list[Round]:
        """What each round of labels brought, as in rounds.json. A round's `helps` says whether to go on."""
        return read_rounds(self.folder)

    def clusters(self) -> list[Cluster]:
        """The clusters under the latest labels, the most doubtful first."""
        return sorted(self._view().clusters, key=lambda cluster: -cluster.doubt)

    def write_clusters(self) -> None:
        """Bring the result files up to the latest decisions now, without training."""
        self.watcher.exporter.schedule()
        problems = self.watcher.exporter.flush()
        require(not problems, "; ".join(problems.values()))

    def offers(self, words: Collection[str]) -> list[Link]:
        """For a confirmed cluster: the words that the model would add, each `second` to its closest member."""
        offers = self._view().offers
        return sorted(
            (link for word in words for link in offers.get(word, ())), key=lambda link: -link.probability
        )

    def contradictions(self) -> list[Contradiction]:
        """Labels that cannot all be right. The later ones hold until `answer` or `reverse` changes one."""
        return self._view().contradictions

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
        require(first != second, "a pair needs two different words")
        self._prepare((first, second))
        prompted = pack(*self._numbers((first, second))) in self._view().queue[: 2 * self.round_size()]
        return self.labels.add({ordered(first, second): label}, self.source, ANSWER if prompted else PICK)

    def reverse(self, pairs: Collection[WordPair]) -> int:
        """Turn the labels of these pairs round, from variants to UNREL and from the others to ORT."""
        require(pairs and all(first != second for first, second in pairs), "a pair needs two different words")
        labeller = self._prepare(word for pair in pairs for word in pair)
        return self.labels.add(labeller.reversing(ordered(*pair) for pair in pairs), self.source, ANSWER)

    def drop(self, word: str, cluster: Collection[str]) -> int:
        """Keep a word apart from the others of its cluster. Those that labels joined to it stay together."""
        rest = sorted(set(cluster) - {word})
        labeller = self._prepare_sides([word], rest)
        own, *others = self._view().constraints.groups[self._numbers([word, *rest])]
        joined = [other for other, group in zip(rest, others, strict=True) if group == own]
        labels = labeller.joining(joined) | labeller.parting([word], rest)
        return self.labels.add(labels, self.source, DROP, [[word]])

    def split(self, part: Collection[str], rest: Collection[str]) -> int:
        """Make two confirmed clusters of one: each side holds together, and apart from the other."""
        labeller = self._prepare_sides(part, rest)
        labels = labeller.joining(part) | labeller.joining(rest) | labeller.parting(part, rest)
        return self.labels.add(labels, self.source, SPLIT, [set(part), set(rest)])

    def merge(self, words: Collection[str]) -> int:
        """Confirm the words as one cluster: those of two clusters, or of one. Only a label adds to it."""
        require(len(words := set(words)) > 1, "a cluster needs two different words")
        return self.labels.add(self._prepare(words).joining(words), self.source, MERGE, [words])

    def choose_head(self, word: str) -> int:
        """Make the word the head form of its cluster."""
        self._numbers([word])
        return self.labels.add({}, self.source, HEAD, [[word]])

    def _prepare(self, words: Iterable[str]) -> Labeller:
        """A sheet that was saved before a decision has to enter the history before it."""
        self._numbers(words)
        self.watcher.take_sheets()
        return self._view().labeller

    def _prepare_sides(self, part: Collection[str], rest: Collection[str]) -> Labeller:
        require(part and rest, "each side needs at least one word")
        require(set(part).isdisjoint(rest), "a word cannot be on both sides")
        return self._prepare([*part, *rest])

    def retrain(self) -> None:
        """Learn from the labels and write the queue and the clusters anew, with the folder's own settings.

        It takes seconds to minutes, waits for any other run on the folder, and does not read the corpus.
        """
        from respell.variants.pipeline import retrain

        retrain(self.folder)
        gc.collect()  # With torch loaded this takes long, and it would fall due in the next decision.
