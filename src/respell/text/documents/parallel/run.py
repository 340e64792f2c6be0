"""Give out the files that are not done, and put the results in place in the order of one process.

Only this process writes to a target, so the promises of `normalize_documents` hold as they are.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

from respell.errors import RespellError
from respell.text.documents.parallel import worker
from respell.text.documents.parallel.pool import workers
from respell.text.documents.parallel.progress import ALIGNMENT, SUMMARY, TEXT, Progress, Record, holds
from respell.text.documents.parallel.stock import Stock
from respell.text.documents.parallel.tasks import share_out
from respell.text.documents.parts import Options
from respell.text.documents.replacement import chunks_of
from respell.text.documents.rewrite import Job, finished_killed_run
from respell.text.documents.streams import Joiner, Output
from respell.text.documents.transaction import Transaction
from respell.text.passed_over import PassedOver
from respell.text.summary import Summary

_Tasks = dict[Path, Future[None]]


@dataclass
class ParallelRun:
    """As `normalize_documents`, for two or more regular files. `home` is the folder that keeps the progress."""

    jobs: Sequence[Job]
    options: Options
    home: Path
    alignment: Path | IO[bytes] | None
    summary: Path | None
    overwrite: bool
    advance: Callable[[int], object]

    def __post_init__(self) -> None:
        first, second, *_ = self.jobs
        self.progress = Progress(self.home)
        wanted = {ALIGNMENT: self.alignment, SUMMARY: self.summary}
        self.reports = frozenset(filter(wanted.get, wanted))
        self.stock = Stock(self.progress, bool(first.replaced), self.reports)
        self.sources = [cast(Path, job.source) for job in self.jobs]
        self.shared = first.target if first.target == second.target else None
        self.collected = [end for end in (self.shared, self.alignment, self.summary) if isinstance(end, Path)]
        self.transaction = Transaction(in_place=True) if first.replaced else None
        # An output notes the state of its file, which must be before a worker reads it.
        self.outputs = [Output(job.target, self.transaction) for job in self.jobs]

    def go(self, recipe: worker.Recipe, count: int, threads: int) -> PassedOver:
        """With `count` workers, which share so many threads."""
        work = worker.Work(recipe, self.options, self.progress, self.reports)
        count, passed_over = min(count, len(self.jobs)), PassedOver()
        with self.progress.held():
            if not (finished_killed_run(self.jobs, self.options) or self._was_committed()):
                with workers(count, work) as pool:
                    loads = [pool.submit(worker.identify, max(threads // count, 1)) for _ in range(count)]
                    identity = wait(loads, return_when=FIRST_COMPLETED).done.pop().result()
                    sizes = self._left_to_do(identity)
                    passed_over = self._write(self._give_out(pool, identity, sizes, count, threads))
            self.progress.clear([*self.sources, *self.collected])
        return passed_over

    def _was_committed(self) -> bool:
        if committed := any(map(self.stock.is_half_cleared, self.sources)):
            logging.getLogger(__name__).warning("an earlier run had replaced the files when it was killed")
        return committed

    def _left_to_do(self, identity: str) -> dict[Path, int]:
        """The sources with their sizes. Whatever is in the way is refused here, before any work."""
        for collected in self.collected:
            self.stock.add_collected(collected)
        sizes = {}
        for source, job in zip(self.sources, self.jobs, strict=True):
            target = None if self.shared or self.transaction else cast(Path, job.target)
            if self.stock.is_done(source, target, identity):
                self.advance(source.stat().st_size)
            else:
                sizes[source] = source.stat().st_size
        if not self.overwrite:
            self.stock.require_free()
        return sizes

    def _give_out(
        self, pool: Executor, identity: str, sizes: dict[Path, int], count: int, threads: int
    ) -> _Tasks:
        for source in sizes:
            self.progress.forget(source, but_text=source in self.stock.written)
        tasks: _Tasks = {}
        for task in share_out(sizes, count, threads):
            future = pool.submit(worker.normalize_files, task.sources, identity, task.threads)
            future.add_done_callback(partial(self._show, task.size))
            tasks |= dict.fromkeys(task.sources, future)
        return tasks

    def _show(self, size: int, task: Future[None]) -> None:
        self.advance(0 if task.exception() else size)

    def _write(self, tasks: _Tasks) -> PassedOver:
        passed_over, joiner = PassedOver(), Joiner()
        with ExitStack() as ends:
            shared = self.shared and ends.enter_context(self.progress.collecting(self.shared))
            if self.transaction:
                ends.enter_context(self.transaction)
            summary = self.summary and ends.enter_context(self._summing_up(self.summary))
            alignment = self.alignment and ends.enter_context(self.progress.collecting(self.alignment))
            for source, output in zip(self.sources, self.outputs, strict=True):
                record = self._finished(source, tasks.get(source))
                if shared:
                    self._join(source, record, Output(shared), joiner)
                else:
                    self._put(source, record, output)
                if alignment:
                    alignment.writelines(chunks_of(self.progress.file(source, ALIGNMENT)))
                if summary:
                    summary.add_saved(self.progress.file(source, SUMMARY))
                passed_over.merge(PassedOver(*record.passed_over))
        return passed_over

    def _finished(self, source: Path, task: Future[None] | None) -> Record:
        """A task that fails has finished the files before the one at fault."""
        failure = task.exception() if task else None
        if (record := self.progress.record(source)) and self.reports <= record.digests.keys():
            return record
        raise failure or RespellError(f"{self.progress.folder}: was changed meanwhile; run again")

    def _put(self, source: Path, record: Record, output: Output) -> None:
        result = self.progress.file(source, TEXT)
        if self.transaction or not holds(cast(Path, output.target), record.digests[TEXT]):
            with output:
                output.copy(chunks_of(result))
        if not self.transaction:
            result.unlink(missing_ok=True)

    def _join(self, source: Path, record: Record, output: Output, joiner: Joiner) -> None:
        with self.progress.file(source, TEXT).open(encoding=record.encoding, newline="") as result:
            while text := result.read(1 << 20):
                output.write(joiner.joined(output, text), record.encoding)

    @contextmanager
    def _summing_up(self, target: Path) -> Iterator[Summary]:
        with Summary() as summary, self.progress.collecting(target) as stream:
            yield summary
            table = self.progress.file(target, target.suffix.removeprefix("."))
            summary.write(table)
            stream.writelines(chunks_of(table))
