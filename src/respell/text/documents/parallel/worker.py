"""What a worker process does: load the model once, and write files' results into the progress folder."""

import hashlib
import json
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from respell.errors import require
from respell.text.analyzer import Analyzer
from respell.text.documents.parallel.progress import ALIGNMENT, SUMMARY, TEXT, Progress
from respell.text.documents.parts import Options
from respell.text.documents.reports import Reports
from respell.text.documents.rewrite import Job, Rewriter
from respell.text.documents.streams import Output
from respell.text.files import digest
from respell.text.options import FLAGS, options_as
from respell.text.passed_over import PassedOver
from respell.text.summary import Summary


class Recipe(Protocol):
    """How to make the analyzer in another process. It must pickle."""

    def load(self, threads: int) -> Analyzer:
        """The same one at each call, on so many threads."""

    def identity(self) -> object:
        """Plain values that differ whenever the loaded analyzer's results might."""


@dataclass
class Work:
    recipe: Recipe
    options: Options
    progress: Progress
    reports: frozenset[str]
    """The kinds of result that are wanted beside the text."""

    @cached_property
    def identity(self) -> str:
        """A digest of all that decides the text, but for the files."""
        facts = self.recipe.identity(), asdict(self.options)
        return hashlib.sha256(json.dumps(facts, default=sorted).encode()).hexdigest()


_work: Work


def take(work: Work) -> None:
    global _work
    _work = work


def identify(threads: int) -> str:
    """Load the model, and give the work's identity."""
    with options_as(FLAGS):
        _work.recipe.load(threads)
    return _work.identity


def normalize_files(sources: Sequence[Path], identity: str, threads: int) -> None:
    """After a failure, the files before it have their records."""
    require(identify(threads) == identity, "the model changed while the workers loaded it; run again")
    jobs = [Job(source, _work.progress.file(source, TEXT)) for source in sources]
    with options_as(FLAGS):
        Rewriter(_work.recipe.load(threads), _work.options, _FileReports(sources)).run(jobs)


class _FileReports(Reports):
    """Starts afresh for each file, and keeps the last one's reports beside its text."""

    def __init__(self, sources: Sequence[Path]) -> None:
        # Digests come before the reading, so that a file which changes meanwhile does not pass for done.
        self.waiting = deque((source, _digest(source)) for source in sources)
        self._start()

    def _start(self) -> None:
        path = _work.progress.file(self.waiting[0][0], ALIGNMENT)
        self.alignment = Output(path) if ALIGNMENT in _work.reports else None
        self.summary = Summary() if SUMMARY in _work.reports else None
        self.passed_over = PassedOver()

    def end_file(self, encoding: str) -> None:
        source, content = self.waiting.popleft()
        if self.alignment:
            self.alignment.close()
        if self.summary:
            with self.summary:
                self.summary.save(_work.progress.file(source, SUMMARY))
        _work.progress.keep(
            source,
            [TEXT, *_work.reports],
            settings=_work.identity,
            content=content,
            encoding=encoding,
            passed_over=[self.passed_over.words, self.passed_over.sample()],
        )
        if self.waiting:
            self._start()


def _digest(source: Path) -> str:
    """A file that cannot be read fails when its turn comes."""
    try:
        return digest(source)
    except OSError:
        return ""
