"""Give one file new content, and keep its mode, owner and links."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from respell.errors import require


def signature(path: Path) -> list[int] | None:
    """What changes when a file is written: its inode, size and time of modification."""
    if not path.exists():
        return None
    status = path.stat()
    return [status.st_ino, status.st_size, status.st_mtime_ns]


def chunks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, 1 << 20), b"")


def require_writable(path: Path) -> None:
    """The mode counts even for root, who could write regardless: it is how people protect their files."""

    def writable(path: Path) -> bool:
        return bool(path.stat().st_mode & 0o222) and os.access(path, os.W_OK)

    if path.exists() and not path.is_file():  # a device or a pipe is written, not replaced
        return
    remedy = "make it writable, or write elsewhere with --output"
    require(not path.exists() or writable(path), f"{path}: is read-only; {remedy}")
    folder = next(filter(Path.exists, path.resolve().parents))
    require(folder.is_dir(), f"{path}: {folder} is a file, not a folder")
    require(writable(folder), f"{path}: the folder {folder} is read-only; {remedy}")


class Replacement:
    """New content is staged beside its file under a fixed name, so that a retry clears what a kill has left."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.staged = path.with_name(f".respell-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}")
        self._signature: list[int] | None = None

    def stage(self, content: Iterable[bytes]) -> None:
        self.discard()
        exists = self.path.exists()
        with open(self.staged, "xb", opener=partial(os.open, mode=0o600 if exists else 0o666)) as file:
            file.writelines(content)
            if exists:
                file.flush()
                os.fsync(file.fileno())
        if exists:
            status = self.path.stat()
            if hasattr(os, "chown"):
                with suppress(OSError):  # `put` then writes into the file itself
                    os.chown(self.staged, status.st_uid, status.st_gid)
            shutil.copystat(self.path, self.staged)
            os.utime(self.staged)
        self._signature = signature(self.staged)

    def is_staged(self) -> bool:
        return signature(self.staged) == self._signature

    def put(self) -> None:
        if self._needs_copy():
            shutil.copyfile(self.staged, self.path)
            self.discard()
        else:
            self.staged.replace(self.path)

    def is_half_copied(self) -> bool:
        """Whether the file holds only a beginning of what is staged, as after a kill within `put`."""
        with self.staged.open("rb") as file:
            return self._needs_copy() and all(part == file.read(len(part)) for part in chunks_of(self.path))

    def discard(self) -> None:
        self.staged.unlink(missing_ok=True)

    def _needs_copy(self) -> bool:
        """Whether renaming would part the file from its hard links, or give it to another owner."""
        if not self.path.exists():
            return False
        old, new = self.path.stat(), self.staged.stat()
        return old.st_nlink > 1 or (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid)
