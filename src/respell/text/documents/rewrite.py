"""Normalize documents: gather their parts into large batches, and write the results in order."""

import io
import json
import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import compress
from pathlib import Path
from typing import IO, Any, NamedTuple

from respell.errors import RespellError, require
from respell.text.analysis import Analysis, Analyzer, Spans
from respell.text.documents.declared import DeclaredLanguages
from respell.text.documents.formats import format_of, output_encoding, read_parts, require_options_fit
from respell.text.documents.parts import BOM, Options, Part, Source
from respell.text.documents.planning import check_in_place
from respell.text.documents.streams import Output, Watched
from respell.text.documents.transaction import Transaction, finish_killed_runs
from respell.text.spans import impose, texts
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


def alignment_of(analysis: Analysis) -> dict[str, Any]:
    """An analysis as plain data. Spans count Unicode code points, and leave out their end."""
    words = [
        dict(
            zip(("source", "target"), texts(analysis, word), strict=True),
            source_span=word.source_span,
            target_span=word.target_span,
            confidence=round(word.confidence, 6),
            alternatives=[{"text": text, "probability": float(f"{p:.4g}")} for text, p in word.alternatives],
        )
        for word in analysis.words
    ]
    return {"source": analysis.source, "target": analysis.target, "words": words}


class _Rewriter:
    """Batches run across files, so that a folder of short pages is as fast as one long file."""

    def __init__(
        self,
        analyzer: Analyzer,
        options: Options,
        alignment: Output | None,
        summary: Summary | None,
        advance: Callable[[int], object],
    ) -> None:
        self.summary = summary
        self.analyzer, self.options, self.alignment, self.advance = analyzer, options, alignment, advance
        self.open: deque[_Document] = deque()
        self.reading: _Document | None = None
        self.last: _Document | None = None
        self.size = self.bytes_read = 0
        self.flushing = False

    def _count(self, size: int) -> None:
        self.bytes_read += size

    def run(self, jobs: Sequence[Job], in_place: Transaction) -> None:
        try:
            for job in jobs:
                try:
                    self.read(job, Output(job.target, in_place if job.replaced else None), len(jobs) == 1)
                except (RespellError, OSError) as error:
                    if not job.replaced:
                        self.finish_earlier_files(error)
                    raise
            self.flush()
        except BaseException as error:
            for output in filter(None, [self.alignment, *(document.output for document in self.open)]):
                output.discard(error)
            raise
        if self.alignment:
            self.alignment.close()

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

    def flush(self) -> None:
        self.flushing = True
        analyses = self._analyses()
        self.size = 0
        for document in list(self.open):
            written, records = [], []
            for part in document.parts:
                if not isinstance(part, Part):
                    written.append(part if isinstance(part, str) else part())
                    continue
                analysis = next(analyses)
                written.append(part.render(analysis))
                if self.summary:
                    self.summary.add(document.source.name, part.line, analysis)
                if self.alignment:
                    record = {"file": document.source.name, "line": part.line, **alignment_of(analysis)}
                    records.append(json.dumps(record, ensure_ascii=False) + "\n")
            document.parts.clear()
            if self.alignment:
                self.alignment.write("".join(records), errors="backslashreplace")
            self._write(document, "".join(written))
        self.advance(self.bytes_read)
        self.bytes_read, self.flushing = 0, False

    def _analyses(self) -> Iterator[Analysis]:
        """One for each waiting part. Its words are found only where they are needed."""
        parts: list[tuple[Part, Spans]] = []
        for document in self.open:
            own = [part for part in document.parts if isinstance(part, Part)]
            document.languages.judge(own, document.source.language)
            parts += [(part, document.languages.foreign(part)) for part in own]
        detailed = [
            bool(part.by_word or foreign or self.alignment or self.summary) for part, foreign in parts
        ]
        by_word = [part.text for part, _ in compress(parts, detailed)]
        foreign = [spans for _, spans in compress(parts, detailed)]
        whole = [part.text for (part, _), wanted in zip(parts, detailed, strict=True) if not wanted]
        declared = {"foreign": foreign} if any(foreign) else {}
        analyses = iter(self.analyzer.analyze(by_word, **declared) if by_word else ())
        targets = iter(self.analyzer.normalize(whole) if whole else ())
        for (part, _), wanted in zip(parts, detailed, strict=True):
            yield impose(next(analyses), part.fixed) if wanted else Analysis(part.text, next(targets), ())

    def _write(self, document: _Document, text: str) -> None:
        output, encoding = document.output, document.encoding or document.source.encoding
        # Files that share a stream must not run into one another.
        if text and self.last and self.last.output is not output and self.last.output.target is output.target:
            text = "\n" * (not self.last.output.ends_line) + text.removeprefix(BOM)
        self.last = document if text else self.last
        try:
            output.write(text, encoding, document.errors)
        except RespellError as error:
            raise RespellError(f"{document.source.name}: {error}") from error
        if document is not self.reading:
            output.close()
            self.open.popleft()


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
) -> None:
    """Write each job's source, normalized, to its target; a file appears whole or not at all.

    `analyzer` is a `Normalizer`, and a job is a source and a target: paths, or binary streams. Unlike the
    command, this replaces a target that exists. Sources that are their own targets are replaced all together,
    or not at all. `alignment` gets one JSON object per line, paragraph, sentence or cell. `advance` is called
    with the number of bytes done since its last call. `summary` gets a table of the changes, as xlsx, CSV or TSV.
    """
    work = [Job(*(Path(end) if isinstance(end, str) else end for end in ends)) for ends in jobs]
    options, replaced = options or Options(), [path for job in work if (path := job.replaced)]
    require(not (options.to and replaced), "a reading text cannot replace its document; name another output")
    if _finished_killed_run(check_in_place(replaced)):
        return
    records = Output(alignment) if alignment else None
    with Summary() if summary else nullcontext() as changes, Transaction(in_place=True) as transaction:
        _Rewriter(analyzer, options, records, changes, advance).run(work, transaction)
        if summary and changes:
            changes.write(Path(summary))


def _finished_killed_run(paths: Sequence[Path]) -> bool:
    """Whether a run on these files was killed while it replaced them. To complete that is all there is to do."""
    done = finish_killed_runs(paths)
    if not done:
        return False
    note = "completed an earlier run, which was killed while it replaced its files"
    rest = [str(path) for path in paths if path.resolve() not in done]
    require(not rest, f"{note}; normalize only the files that it did not cover: {', '.join(rest)}")
    logging.getLogger(__name__).warning(note)
    return True
