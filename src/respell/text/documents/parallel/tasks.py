"""Share files out among workers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from respell.text.documents.rewrite import BATCH

_TASKS_PER_WORKER = 4


@dataclass
class Task:
    sources: list[Path] = field(default_factory=list)
    size: int = 0
    threads: int = 1


def share_out(sizes: Mapping[Path, int], workers: int, threads: int) -> list[Task]:
    """Runs of small files that fill a batch, in order, so that results appear as the work goes on.

    A large file comes first, or the others would wait for it at the end, and has threads by its share of the work.
    """
    total = max(sum(sizes.values()), 1)
    large = total / workers / _TASKS_PER_WORKER
    tasks: list[Task] = []
    for source, size in sizes.items():
        if not tasks or tasks[-1].size + size > min(BATCH, large):
            tasks.append(Task())
        tasks[-1].sources.append(source)
        tasks[-1].size += size
    for task in tasks:
        task.threads = max(threads // workers, round(threads * task.size / total), 1)
    return sorted(tasks, key=lambda task: -task.size * (task.size > max(BATCH, large)))
