"""Where documents come from and go to: pipes that may stall, and files that are whole or absent."""

import codecs
import io
import os
import select
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, Self

from respell.errors import RespellError
from respell.text.documents.parts import BOM, Source
from respell.text.documents.replacement import signature
from respell.text.documents.transaction import Transaction
from respell.text.files import require_size
from respell.text.options import option

PATIENCE = 0.05
"""Seconds that text may wait for more input, to fill a batch."""


class Watched(io.RawIOBase):
    """A stream that reports how much was read, and calls `stalled` before it waits long for a pipe."""

    def __init__(self, stream: Any, advance: Callable[[int], object], stalled: Callable[[], None]) -> None:
        self.stream, self.advance, self.stalled = stream, advance, stalled
        self.waited = 0.0
        self.ended = False  # a terminal reports its end only once

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.ended:
            return 0
        if (self.stream.isatty() or not self.stream.seekable()) and not self._ready():
            self.stalled()
            self.waited = 0.0
        data = self.stream.read1(len(buffer))
        self.ended = not data
        buffer[: len(data)] = data
        self.advance(len(data))
        return len(data)

    def _ready(self) -> bool:
        if os.name != "posix":  # there, select takes only sockets
            return not self.stream.isatty()
        start = time.monotonic()
        ready, _, _ = select.select([self.stream], [], [], max(PATIENCE - self.waited, 0))
        self.waited += time.monotonic() - start
        return bool(ready) and self.waited < PATIENCE


def read_whole(source: Source) -> bytes:
    """For the formats that cannot be read in parts."""
    data = bytearray()
    while chunk := source.stream.read(1 << 20):
        data += chunk
        require_size(source.name, len(data))
    return bytes(data)


class Output:
    """Text for a stream, or for a file that appears only once it is closed or its transaction committed."""

    def __init__(self, target: Path | IO[bytes], transaction: Transaction | None = None) -> None:
        self.target = target
        self._transaction = transaction
        self._found = signature(target) if isinstance(target, Path) else None
        self.ends_line = True
        self._stack = ExitStack()
        self._stream: IO[bytes] | None = None
        self._encoders: dict[tuple[str, str], codecs.IncrementalEncoder] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error:
            self.discard(error)
        else:
            self.close()

    def _open(self) -> IO[bytes]:
        if not isinstance(self.target, Path):
            return self.target
        if self.target.exists() and not self.target.is_file():  # a device or a pipe cannot be replaced
            return self._stack.enter_context(self.target.open("wb"))
        transaction = self._transaction or self._stack.enter_context(Transaction())
        return self._stack.enter_context(transaction.writing(self.target, self._found))

    def write(self, text: str, encoding: str = "utf-8", errors: str = "strict") -> None:
        self._stream = self._stream or self._open()
        if not text:
            return
        if (encoding, errors) not in self._encoders:
            self._encoders[encoding, errors] = codecs.getincrementalencoder(encoding)(errors)
        try:
            self._stream.write(self._encoders[encoding, errors].encode(text))
        except UnicodeEncodeError as error:
            raise RespellError(
                f"the result holds {error.object[error.start]!r}, which {encoding} cannot write; "
                f"add {option('output-encoding', 'utf-8')}"
            ) from error
        self._stream.flush()
        self.ends_line = text[-1] in "\r\n"

    def copy(self, content: Iterable[bytes]) -> None:
        self._stream = self._stream or self._open()
        self._stream.writelines(content)

    def close(self) -> None:
        self.write("")
        self._stack.close()

    def discard(self, error: BaseException) -> None:
        self._stack.__exit__(type(error), error, None)


class Joiner:
    """Keeps files that share a stream from running into one another."""

    def __init__(self) -> None:
        self.last: Output | None = None

    def joined(self, output: Output, text: str) -> str:
        """The text, as it is to be written next."""
        if text and self.last and self.last is not output and self.last.target is output.target:
            text = "\n" * (not self.last.ends_line) + text.removeprefix(BOM)
        self.last = output if text else self.last
        return text
