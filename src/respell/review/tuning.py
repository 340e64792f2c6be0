"""The model that proofreading uses: the one that was opened or, once there is one, its retrained child."""

import threading
from collections.abc import Callable
from pathlib import Path

import respell
from respell.errors import require
from respell.normalization.answers.history import History
from respell.normalization.locations import CONFIG, model_folder, run_folder
from respell.normalization.normalizer import Normalizer
from respell.normalization.training.corrections import WELL_KNOWN, seen_by
from respell.review.corrections import following_answers, training_pairs
from respell.review.retraining import Retrainer
from respell.review.texts import TextStore
from respell.text.files import digest, write_text
from respell.text.pairs import Pair

PARENT = ".parent"
"""In the child's folder: the digest of the parent's config, which holds the checksums of its other files."""


def retrain(parent: Path, out: Path, pairs: list[Pair], store: TextStore, trust_code: bool) -> None:
    """Always from the parent, so that a correction which was taken back leaves no trace."""
    rows, checksum = [pair[:2] for pair in pairs], digest(model_folder(parent) / CONFIG)
    tuned = respell.train(rows, "logger=none", init=parent, out=out, overwrite=True, trust_code=trust_code)
    write_text(out / PARENT, checksum)
    for summary in store.summaries():
        store.refresh(summary.id, tuned)


class Tuning:
    def __init__(
        self,
        parent: Path,
        store: TextStore,
        trust_code: bool = False,
        latest: Callable[[], Normalizer] | None = None,
    ) -> None:
        """`latest` gives the parent, if that changes while the page is open."""
        self.parent, self.store, self.trust_code = parent, store, trust_code
        self.folder = store.path.with_name(store.path.name.removesuffix("proofreading.sqlite") + "retrained")
        self.retrainer = Retrainer()
        self._normalizer = opened = latest() if latest else respell.load(parent, trust_code=trust_code)
        self._latest = latest or (lambda: opened)
        self._config, self._loaded = model_folder(parent) / CONFIG, ""
        self._lock = threading.Lock()

    def retrained(self) -> str | None:
        """The child's checksum, unless it is of a parent that has been replaced since."""
        config, parent = self.folder / "model" / CONFIG, self.folder / PARENT
        is_current = config.is_file() and parent.is_file() and parent.read_text() == digest(self._config)
        return digest(config) if is_current else None

    def normalizer(self) -> Normalizer:
        with self._lock:
            if not (child := self.retrained()):
                return self._latest()
            if child != self._loaded:
                self._normalizer = respell.load(self.folder, trust_code=self.trust_code)
                self._loaded = child
            return self._normalizer

    def pairs(self, text: int | None = None) -> list[Pair]:
        """The corrections of one text, or of all."""
        checked = (each.id for each in reversed(self.store.summaries(text)) if each.decided)
        texts = [self.store.whole(each)[0] for each in checked]
        parent, run = self._latest(), run_folder(self.parent)
        decided, answered = self.store.times(), History(run).times() if run else {}

        def is_newer(action: int, word: str) -> bool:
            return decided[action] >= answered.get(word, 0)

        def knows(word: str) -> bool:
            seen = seen_by(parent, word.lower())
            return seen is None or sum(seen.values()) >= WELL_KNOWN[0]

        return training_pairs(
            (list(following_answers(own, parent.model.answers, is_newer)) for own in texts), knows
        )

    def start(self) -> None:
        pairs = self.pairs()
        require(pairs, "there is nothing to learn from: check a word first")
        self.retrainer.start(retrain, self.parent, self.folder, pairs, self.store, self.trust_code)
