"""Make batches, and run them as fast as the machine can without any row's result depending on the others."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor

from respell.normalization.models.precision import inference

PAD = 0
MOST_WORKERS = 4  # they take turns in Python, and each holds a batch in memory


def padded_length(length: int) -> int:
    """Padding follows from a segment's own length, so even rounding cannot depend on its neighbours."""
    step = 4 if length < 16 else 8 if length < 64 else 16
    return (length // step + 1) * step


def pad(rows: Sequence[Sequence[int]], length: int) -> Tensor:
    padded = np.full((len(rows), length), PAD, dtype=np.int64)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return torch.from_numpy(padded)


def same_length_batches(lengths: Sequence[int], positions: int) -> Iterator[list[int]]:
    """Indices of rows of one length, at most `positions` in all. The longest come first, so workers end together."""
    buckets = defaultdict(list)
    for row, length in enumerate(lengths):
        buckets[length].append(row)
    for length, rows in sorted(buckets.items(), reverse=True):
        size = max(positions // length, 1)
        for start in range(0, len(rows), size):
            yield rows[start : start + size]


def longest_first_batches(lengths: Sequence[int], rows: int, positions: int) -> Iterator[list[int]]:
    """Indices of rows of any length, for a network that stops at each row's end. Both limits hold for a batch."""
    order, start = sorted(range(len(lengths)), key=lambda row: -lengths[row]), 0
    while start < len(order):
        size = min(max(positions // lengths[order[start]], 1), rows)
        yield order[start : start + size]
        start += size


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _limit_own_threads(count: int) -> None:
    """OpenMP's limit holds for the calling thread alone, whereas torch's own would change the whole process."""
    torch.get_num_threads()  # torch gives a thread the usual limit when it is first asked
    _openmp().limit(limits=count)


def on_all_cores[Result](tasks: Sequence[Callable[[], Result]], device: torch.device) -> list[Result]:
    """Run inference tasks. Models this small are faster with a batch on each core than with all cores on each."""
    waiting, results = deque(enumerate(tasks)), {}

    def work() -> None:
        with inference(device):
            while True:
                try:
                    index, task = waiting.popleft()
                except IndexError:
                    return
                results[index] = task()

    threads = torch.get_num_threads()
    workers = min(threads, len(tasks), MOST_WORKERS)
    if workers < 2 or device.type != "cpu":
        work()
    else:
        with ThreadPoolExecutor(workers, "respell", _limit_own_threads, (threads // workers,)) as pool:
            try:
                for worker in as_completed([pool.submit(work) for _ in range(workers)]):
                    worker.result()
            finally:
                waiting.clear()
    return [results[index] for index in range(len(tasks))]
