"""Named data sets on disk, fetched from their pinned commits when they are missing."""

import os
from pathlib import Path

import pooch

from respell.errors import RespellError

CHECKSUMS = Path(__file__).with_name("checksums")
"""One registry for each upstream repository: a path and its SHA-256 on every line."""


def data_home() -> Path:
    return Path(os.environ.get("RESPELL_DATA") or pooch.os_cache("respell")).expanduser()


class Repository:
    """Files that are already in the data folder are used as they are; downloads must match their checksums."""

    def __init__(self, name: str, url: str) -> None:
        self.folder = data_home() / name
        self.files = pooch.create(path=self.folder, base_url=url.rstrip("/") + "/")
        self.files.load_registry(CHECKSUMS / f"{name}.txt")

    def names(self, prefix: str) -> list[str]:
        return sorted(name for name in self.files.registry if name.startswith(prefix))

    def fetch(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file():
            url = self.files.get_url(name)
            try:
                self.files.fetch(name)
            except ValueError as error:
                raise RespellError(
                    f"{url}: the download does not match its checksum and was discarded"
                ) from error
            except OSError as error:
                raise RespellError(
                    f"{path} is missing and could not be downloaded from {url} ({type(error).__name__}); "
                    "go online, or set RESPELL_DATA to a folder that holds the data"
                ) from error
        return path
