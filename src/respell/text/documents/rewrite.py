"""Normalize documents: gather their parts into large batches, and write the results in order."""

import io
import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import compress
from pathlib import Path
from typing import IO, Any, NamedTuple

from respell.errors import RespellError, require
from respell.text.analysis import Analysis, Spans
from respell.text.analyzer import Analyzer
from respell.text.documents.declared import DeclaredLanguages
from respell.text.documents.foreign import foreign_in_documents
from respell.text.documents.formats import format_of, output_encoding, read_parts, require_options_fit
from respell.text.documents.parts import Options, Part, Source
from respell.text.documents.planning import check_in_place
from respell.text.documents.reports import Reports, Result
from respell.text.documents.streams import Joiner, Output, Watched
from respell.text.documents.transaction import Transaction, finish_killed_runs
from respell.text.garbage import collecting_seldom
from respell.text.passed_over import PassedOver
from respell.text.spans import impose
from respell.text.summary import Summary

BATCH = 190_000
"""Characters that go to the model at once."""
_OVERHEAD = 8  # what a part counts for beside its text, so that a file of empty lines is batched too


class Job(NamedTuple):
    source: Path | IO[bytes]
    target: Path | IO[bytes]

    @property
    def replaced(self) -> Path | None:
        """The file that the job normalizes in place, if it does."""
        source, target = self
        if isinstance(source, Path) and isinstance(target, Path) and source.resolve() == target.resolve():
            return source
        return None


class _Document(NamedTuple):
    source: Source
    output: Output
    encoding: str | None
    """None for that of the source."""
    errors: str
    languages: DeclaredLanguages
    parts: list[Part | str | Callable[[], str]]


class Rewriter:
    """Batches run across files, so that a folder of short pages is as fast as one long file.

    Where a file is cut into batches depends on that file alone, and so does its result.
    """

    def __init__(
        self, analyzer: Analyzer, options: Options, reports: Reports, advance: Callable[[int], object] = int
    ) -> None:
        self.analyzer, self.options, self.reports, self.advance = analyzer, options, reports, advance
        self.open: deque[_Document] = deque()
        self.reading: _Document | None = None
        self.joiner = Joiner()
        self.size = self.earlier_size = self.bytes_read = 0
        self.flushing = False

    def _count(self, size: int) -> None:
        self.bytes_read += size

    @collecting_seldom()
    def run(self, jobs: Sequence[Job], in_place: Transaction | None = None, alone: bool = False) -> None:
        """A file that is `alone` must have a use for all the options."""
        try:
            for job in jobs:
                try:
                    self.read(job, Output(job.target, in_place if job.replaced else None), alone)
                except (RespellError, OSError) as error:
                    if not job.replaced:
                        self.finish_earlier_files(error)
                    raise
            self.flush()
        except BaseException as error:
            for document in self.open:
                document.output.discard(error)
            raise

    def finish_earlier_files(self, error: Exception) -> None:
        """After a file proves unreadable, write those before it, so that the failure marks what is done."""
        if self.reading and not self.flushing:
            self.open.pop().output.discard(error)
        if not self.flushing:
            self.flush()

    def read(self, job: Job, output: Output, alone: bool) -> None:
        name = str(job.source) if isinstance(job.source, Path) else "<stdin>"
        with job.source.open("rb") if isinstance(job.source, Path) else nullcontext(job.source) as raw:
            stream = io.BufferedReader(Watched(raw, self._count, self.flush), 1 << 16)
            format = format_of(name, stream.peek(), self.options)
            if alone:
                require_options_fit(name, format, self.options)
            source = Source(stream, name, self.options.encoding or "utf-8")
            source.model = self.analyzer.name if self.options.choice else ""
            writing = output_encoding(format, self.options)
            languages = DeclaredLanguages(self.analyzer, self.options.languages)
            self.reading = document = _Document(source, output, *writing, languages, [])
            self.open.append(document)
            for part in read_parts(format, source, self.options):
                document.parts.append(part)
                self.size += _OVERHEAD + _weight(part)
                if self.size >= BATCH:
                    self.flush()
        self.reading = None
        self.size, self.earlier_size = 0, self.earlier_size + self.size
        if self.earlier_size >= BATCH:
            self.flush()

    def flush(self) -> None:
        self.flushing = True
        results = self._results()
        self.size = self.earlier_size = 0
        for document in list(self.open):
            written, own = [], []
            for part in document.parts:
                if isinstance(part, Part):
                    own.append(next(results))
                    written.append(part.render(own[-1].analysis))
                else:
                    written.append(part if isinstance(part, str) else part())
            document.parts.clear()
            self.reports.add(document.source.name, own)
            self._write(document, "".join(written))
        self.advance(self.bytes_read)
        self.bytes_read, self.flushing = 0, False

    def _results(self) -> Iterator[Result]:
        """One for each waiting part. Its words are found only where they are needed."""
        parts, foreign = self._waiting()

        def of(method: Callable[..., list[Any]], chosen: list[bool]) -> Iterator[Any]:
            lines, spans = [part.text for part in compress(parts, chosen)], list(compress(foreign, chosen))
            judged = {"foreign": spans} if self.analyzer.only_languages or any(spans) else {}
            return iter(method(lines, **judged))

        detailed = [part.by_word or self.reports.need_words for part in parts]
        analyses = of(self.analyzer.analyze, detailed) if any(detailed) else iter(())
        targets = iter(()) if all(detailed) else of(self.analyzer.normalize, [not each for each in detailed])
        for part, spans, wanted in zip(parts, foreign, detailed, strict=True):
            analysis = (
                impose(next(analyses), part.fixed) if wanted else Analysis(part.text, next(targets), ())
            )
            yield Result(part.line, analysis, spans)

    def _waiting(self) -> tuple[list[Part], list[Spans]]:
        """The parts, and what of each is in another language."""
        parts, lines = [], []
        for document in self.open:
            own = [part for part in document.parts if isinstance(part, Part)]
            document.languages.judge(own, document.source.language)
            lines.append(list(map(document.languages.line, own)))
            parts += own
        return parts, foreign_in_documents(lines, self.analyzer.only_languages)

    def _write(self, document: _Document, text: str) -> None:
        output, encoding = document.output, document.encoding or document.source.encoding
        try:
            output.write(self.joiner.joined(output, text), encoding, document.errors)
        except RespellError as error:
            raise RespellError(f"{document.source.name}: {error}") from error
        if document is not self.reading:
            output.close()
            self.open.popleft()
            self.reports.end_file(encoding)


def _weight(part: Part | str | Callable[[], str]) -> int:
    if isinstance(part, Part):
        return len(part.text) + part.bulk
    return len(part) if isinstance(part, str) else 0


def normalize_documents(
    analyzer: Analyzer,
    jobs: Sequence[Job | tuple[Path | str, Path | str]],
    options: Options | None = None,
    alignment: Path | IO[bytes] | None = None,
    advance: Callable[[int], object] = int,
    summary: Path | str | None = None,
) -> PassedOver:
    """Write each job's source, normalized, to its target; a file appears whole or not at all.

    `analyzer` is a `Normalizer`, and a job is a source and a target: paths, or binary streams. Unlike the
    command, this replaces a target that exists. Sources that are their own targets are replaced all together,
    or not at all. `alignment` gets one JSON object per line, paragraph, sentence or cell. `advance` is called
    with the number of bytes done since its last call. `summary` gets a table of the changes, as xlsx, CSV or TSV.
    The result counts the `words` that stayed for being in other languages, and its `advice()` names their model.
    """
    work = [Job(*(Path(end) if isinstance(end, str) else end for end in ends)) for ends in jobs]
    options = options or Options()
    if finished_killed_run(work, options):
        return PassedOver()
    with Summary() if summary else nullcontext() as changes, Transaction(in_place=True) as transaction:
        with Output(alignment) if alignment else nullcontext() as records:
            reports = Reports(records, changes)
            Rewriter(analyzer, options, reports, advance).run(work, transaction, alone=len(work) == 1)
        if summary and changes:
            changes.write(Path(summary))
    return reports.passed_over


def finished_killed_run(jobs: Sequence[Job], options: Options) -> bool:
    """Whether a run on these files was killed while it replaced them. To complete that is all there is to do."""
    replaced = [path for job in jobs if (path := job.replaced)]
    require(not (options.to and replaced), "a reading text cannot replace its document; name another output")
    paths = check_in_place(replaced)
    done = finish_killed_runs(paths)
    if not done:
        return False
    note = "completed an earlier run, which was killed while it replaced its files"
    rest = [str(path) for path in paths if path.resolve() not in done]
    require(not rest, f"{note}; normalize only the files that it did not cover: {', '.join(rest)}")
    logging.getLogger(__name__).warning(note)
    return True
