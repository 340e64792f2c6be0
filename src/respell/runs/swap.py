"""Replace some files of a folder by others, all in one step, however the process ends.

No system call renames several files. So each name first becomes a link through `current`, which leads to the old
files; one rename turns `current` to the new files; and these then take the places of their links.
"""

import os
import shutil
import uuid
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from respell.errors import require
from respell.text.files import read_json, write_json

STAGING = ".replacement"
"""Below a folder, where new files are made while the old ones stay in use."""
_SWAP, _PLAN = Path(STAGING, "swap"), "files.json"


def require_free(folder: Path, new: Iterable[Path], old: Collection[Path]) -> None:
    """Refuse to write over anything but the `old` files, or through a link into another folder."""
    remedy = "move it, or name another output folder"
    for name in sorted(new):
        for parent in (folder / each for each in name.parents[:-1]):
            usable = not parent.is_symlink() and (parent.is_dir() or not parent.exists())
            require(usable, f"{parent} is a link or a file, where this job needs a folder; {remedy}")
        free = name in old or not os.path.lexists(folder / name)
        require(free, f"{folder / name} is in the way of a file that this job writes; {remedy}")


def swap(folder: Path, staged: Path, old: Collection[Path]) -> None:
    """Move the files below `staged`, hidden ones aside, into `folder`, and remove the `old` ones."""
    new = [path.relative_to(staged) for path in staged.rglob("[!.]*") if path.is_file()]
    require_free(folder, new, old)
    work = folder / _SWAP
    shutil.rmtree(work, ignore_errors=True)
    write_json(
        work / _PLAN, {"old": [name.as_posix() for name in old], "new": [name.as_posix() for name in new]}
    )
    staged.rename(work / "new")
    finish_swap(folder)


def finish_swap(folder: Path) -> bool:
    """Complete the swap that was begun in this folder, and say whether there was one."""
    work = folder / _SWAP
    if not ((work / _PLAN).is_file() and (work / "new").is_dir()):
        return False
    plan = read_json(work / _PLAN)
    old, new = ({*map(Path, plan[side])} for side in ("old", "new"))
    waiting = [name for name in sorted(new) if (work / "new" / name).is_file()]
    for name in waiting:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    if len(waiting) == len(new):
        with suppress(OSError):  # on a disk without links, the files change one by one
            _switch(folder, work, sorted(old | new))
    for name in waiting:
        (work / "new" / name).replace(folder / name)
    remove(folder, old - new)
    (work / _PLAN).unlink()
    shutil.rmtree(work)
    with suppress(OSError):
        work.parent.rmdir()
    return True


def clear_staging(folder: Path) -> None:
    """Drop the replacements that were given up. Each loses its name first, lest a part of it pass for the whole."""
    for staged in list(folder.glob(f"{STAGING}/*/")):
        staged.rename(staged.with_name(uuid.uuid4().hex))
    shutil.rmtree(folder / STAGING, ignore_errors=True)


def remove(folder: Path, names: Iterable[Path]) -> None:
    """Remove files, and the folders that this leaves empty."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in name.parents[:-1]:
                (folder / parent).rmdir()


def _switch(folder: Path, work: Path, names: Iterable[Path]) -> None:
    """Make all names show the new files at once. A name that one side lacks is a dangling link meanwhile."""
    current = work / "current"
    if not current.is_symlink():
        (work / "old").mkdir(exist_ok=True)
        current.symlink_to("old", target_is_directory=True)
    for name in names:
        path, kept = folder / name, work / "old" / name
        target = Path(os.path.relpath(current / name, path.parent))
        if path.is_symlink() and path.readlink() == target:
            continue
        if path.exists() and not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.hardlink_to(path.resolve())
        _link(path, target, work)
    _link(current, Path("new"), work, is_folder=True)


def _link(path: Path, target: Path, work: Path, is_folder: bool = False) -> None:
    link = work / "link"
    link.unlink(missing_ok=True)
    link.symlink_to(target, is_folder)
    link.replace(path)
