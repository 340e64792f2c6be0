"""Read text, and write files that are either whole or absent."""

import errno
import hashlib
import io
import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from respell.errors import RespellError, require
from respell.text.options import option

MAX_LINE = 10_000_000
"""Characters in one line."""
MAX_FILE = 1_000_000_000
"""Bytes in a file that has to be read whole."""
_NOT_TEXT = {
    rb"PK\x03\x04": "an office document or a zip archive; save its content as text, CSV or xlsx",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "compressed; unpack it first",
    rb"%PDF-\d": "a PDF; save its text as a text file, for example with pdftotext",
    rb"\xd0\xcf\x11\xe0|\{\\rtf1": "an office document; save it as text, CSV or xlsx",
    rb"PAR1\x15|ARROW1\0|SQLite format 3\0": "a database; export it as CSV",
    rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*": "an image; transcribe it first",
}
# UTF-16 decodes without an error in an encoding of single bytes, to what no text holds.
_MISREAD = re.compile(r"\A(?:ÿþ|þÿ)|\0(?:[^\0]\0){3}")


def exists(path: Path) -> bool:
    """Unlike `Path.exists`, this refuses a path that cannot be followed, as into a folder that may not be entered."""
    try:
        path.stat()
    except OSError as error:
        require(error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EINVAL), f"{path}: {error.strerror}")
        return False
    return True


def require_text(head: bytes, name: object) -> None:
    """Refuse a file whose first bytes show a format for which no encoding helps."""
    for signature, cause in _NOT_TEXT.items():
        require(not re.match(signature, head), f"{name}: is {cause}")


@contextmanager
def decoding(name: object, encoding: str) -> Iterator[None]:
    """Turn a failure to decode the file called `name` into a message that names the remedy."""
    try:
        "".encode(encoding)
    except LookupError as error:
        raise RespellError(f"{name}: unknown encoding {encoding!r}") from error
    try:
        yield
    except UnicodeError as error:
        raise RespellError(
            f"{name}: not {encoding} text; save it as UTF-8, or name its encoding: usually "
            f"{option('encoding', 'utf-16')} (UTF-16, Excel's Unicode text) or {option('encoding', 'cp1252')}"
        ) from error


def require_size(name: object, size: int, limit: int = MAX_FILE) -> None:
    require(size <= limit, f"{name}: larger than the limit of {limit // 10**6:,} MB; divide it into parts")


@contextmanager
def _decoded(stream: IO[bytes], name: object, encoding: str) -> Iterator[IO[str]]:
    """The text of a stream, which stays open."""
    if isinstance(stream, io.BufferedReader):
        require_text(stream.peek(), name)
    with decoding(name, encoding):
        text = io.TextIOWrapper(stream, encoding, newline="")
        try:
            yield text
        finally:
            if not stream.closed:
                text.detach()


def well_decoded(text: str) -> str:
    """The text, unless it shows the wrong encoding. For use inside `decoding`."""
    if "\0" in text and _MISREAD.search(text):
        raise UnicodeError
    return text


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """A whole file, with its line ends as they are and without a byte order mark."""
    require_size(path, path.stat().st_size)
    with path.open("rb") as stream, _decoded(stream, path, encoding) as text:
        return well_decoded(text.read()).removeprefix("\ufeff")


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    """The lines of a text file, without line ends or a byte order mark."""
    text = read_text(path, encoding).replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def stream_lines(stream: IO[bytes], name: object, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a stream as they come, with their line ends and any byte order mark."""
    with _decoded(stream, name, encoding) as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 2), ""), 1):
            if len(line) > MAX_LINE and len(line.rstrip("\r\n")) > MAX_LINE:
                raise RespellError(f"{name}, line {number}: longer than the limit of {MAX_LINE:,} characters")
            yield well_decoded(line)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:12]}.tmp{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise RespellError(f"{path}: damaged JSON: {error}") from error


def digest(path: Path) -> str:
    """The SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
