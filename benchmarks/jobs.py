"""How `respell normalize --jobs` and the Ray Data example scale from one worker to two, each with one thread.

python benchmarks/jobs.py [--megabytes 2]

The folder holds pages of Ligurian lines, each made of the halves of two real ones. Times include start-up.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from texts import ligurian

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "ray_data.py"
PAGE_LINES = 500


def write_pages(folder: Path, size: int) -> None:
    lines, chance = [pair.source.split() for pair in ligurian("train", "valid", "test")], random.Random(0)
    folder.mkdir()
    while size > 0:
        halves = zip(chance.sample(lines, PAGE_LINES), chance.sample(lines, PAGE_LINES), strict=True)
        page = "".join(" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) + "\n" for a, b in halves)
        size -= (folder / f"{size}.txt").write_bytes(page.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=2)
    size = int(parser.parse_args().megabytes * 10**6)
    normalize = ["-m", "respell", "normalize", "in", "-o", "out"]
    ways = {
        "one process, with so many threads": lambda count: (normalize, count),
        "`--jobs`": lambda count: ([*normalize, "--jobs", count], count),
        "Ray Data": lambda count: ([EXAMPLE, "in", "out", "--workers", count], "1"),
    }
    print("| Seconds | 1 worker | 2 workers | Speed-up |\n|---|--:|--:|--:|")
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_pages(folder / "in", size)
        for name, way in ways.items():
            seconds = []
            for arguments, threads in map(way, "12"):
                start, environment = time.perf_counter(), os.environ | {"OMP_NUM_THREADS": threads}
                command = [sys.executable, *arguments]
                subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
                seconds.append(time.perf_counter() - start)
                out = (folder / "out").rename(folder / f"out-{len(results)}")
                results.append({file.name: file.read_bytes() for file in out.iterdir()})
            print(
                f"| {name} | {seconds[0]:.1f} | {seconds[1]:.1f} | {seconds[0] / seconds[1]:.2f} |",
                flush=True,
            )
    print("The results are", "the same." if all(each == results[0] for each in results) else "NOT the same.")


if __name__ == "__main__":
    main()
