"""Time respell beside its peers, with the same threads and lines. Run it on an idle machine.

    python benchmarks/speed.py --tagger RUN --transformer RUN

The runs are `respell train data=ligurian`, and the same with `model=transformer`. Each contender has its own process.
"""

import argparse
import gc
import multiprocessing
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import respell
from respell.commands.hydra_support.launch import from_conf
from respell.normalization.data.splits import DataSettings, read_parts
from respell.text.pairs import Pair, write_pairs

COMPARISONS = [
    ("bundled model", "bundled", "CTranslate2 int8, greedy", "ctranslate2"),
    ("default recipe, reranked", "tagger", "CTranslate2 int8, greedy", "ctranslate2 unseen"),
    ("transformer, greedy", "ours 1", "CTranslate2 int8, greedy", "ctranslate2 unseen"),
    ("transformer, greedy", "ours 1", "Marian, greedy", "marian 1"),
    ("transformer, beam 5", "ours 5", "Marian, beam 5", "marian 5"),
    ("transformer, beam 5, no margin", "ours 5 full", "Marian, beam 5", "marian 5"),
    ("transformer, training", "ours training", "Marian, shuffled batches", "marian training"),
    ("transformer, training", "ours training", "Marian, batches by length", "marian training sorted"),
]


def short_pairs(parts: str) -> list[Pair]:
    """Distinct Ligurian lines of up to 100 characters, in a fixed random order."""
    splits = read_parts(from_conf(DataSettings, "data", "data=ligurian"))
    pairs = [pair for part in parts.split() for pair in getattr(splits, part)]
    distinct = list({pair.source: pair for pair in pairs if len(pair.source) <= 100 and pair.target}.values())
    return random.Random(0).sample(distinct, len(distinct))


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def our_training(pairs: list[Pair]) -> float:
    """Seconds for the second epoch of a real run, with its batching and a one-line validation."""
    from respell.commands.main import main
    from respell.runs.tracking import read_history

    with tempfile.TemporaryDirectory() as folder:
        write_pairs(Path(folder, "train.tsv"), pairs)
        write_pairs(Path(folder, "valid.tsv"), [Pair("a", "a")])
        settings = "model=transformer trainer.max_epochs=2 trainer.accelerator=cpu tracking.mode=disabled"
        sys.stdout = sys.stderr
        main(
            [
                "train",
                *settings.split(),
                *(f"data.{p}={folder}/{p}.tsv" for p in ("train", "valid")),
                f"out={folder}/run",
            ]
        )
        first, second = read_history(Path(folder, "run"))
    return second["seconds"] - first["seconds"]


def measure(contender: str, runs: dict[str, str], threads: int) -> tuple[float, float]:
    """Source characters a second, and the process's peak memory in MB."""
    import peers
    import torch

    torch.set_num_threads(threads)
    name, *options = contender.split()
    if "training" in options:
        pairs = short_pairs("train")[:1000]
        if name == "ours":
            seconds = our_training(pairs)
        else:
            marian = peers.Marian(pairs)
            ordered = sorted(pairs, key=lambda pair: len(pair.source)) if "sorted" in options else pairs
            marian.train(ordered[:40])
            seconds = timed(lambda: marian.train(ordered))
    else:
        pairs = short_pairs("valid test" if options or name == "tagger" else "train valid test")
        if name == "ctranslate2":
            run = peers.ctranslate2_int8(pairs, threads)
        elif name == "marian":
            marian = peers.Marian(pairs)
            run = lambda some: marian.normalize(some, int(options[0]))  # noqa: E731
        else:
            normalizer = respell.load(runs.get(name))
            if options:
                normalizer.model.settings.beam = int(options[0])
            if "full" in options:
                normalizer.model.settings.beam_margin = float("inf")
            run = lambda some: normalizer.normalize([pair.source for pair in some])  # noqa: E731
        run(pairs[:30])
        gc.freeze()  # as `respell normalize` does
        seconds = timed(lambda: run(pairs))
    return sum(len(pair.source) for pair in pairs) / seconds, resource.getrusage(
        resource.RUSAGE_SELF
    ).ru_maxrss / 1000


def start_up() -> tuple[float, float]:
    """Median seconds of `respell normalize` on one line, and of importing torch, run in turns."""
    commands = [sys.executable, "-m", "respell", "normalize"], [sys.executable, "-c", "import torch"]
    line = "Ûnn-a rondaninn-a affamâ\n".encode()
    rounds = [
        [timed(lambda c=c: subprocess.run(c, input=line, capture_output=True, check=True)) for c in commands]
        for _ in range(9)
    ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    return ours, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tagger", required=True, metavar="RUN")
    parser.add_argument("--transformer", required=True, metavar="RUN")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--rounds", type=int, default=1, help="take turns this often, and print the median round"
    )
    parser.add_argument("--first", type=int, metavar="N", help="make only the first N comparisons")
    arguments = parser.parse_args()
    runs = {"tagger": arguments.tagger, "ours": arguments.transformer}
    print("| respell | Characters/s | MB | Peer | Characters/s | MB | Ratio |\n|---|--:|--:|---|--:|--:|--:|")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:

        @cache
        def result(contender: str, turn: int) -> tuple[float, float]:
            return pool.submit(measure, contender, runs, arguments.threads).result()

        for title, ours, peer_title, peer in COMPARISONS[: arguments.first]:
            turns = [(result(ours, turn), result(peer, turn)) for turn in range(arguments.rounds)]
            rounds = sorted((a[0] / b[0], *a, *b) for a, b in turns)
            ratio, *values = rounds[(len(rounds) - 1) // 2]
            cells = [f"{value:,.0f}" for value in values]
            spread = f" ({rounds[0][0]:.1f} to {rounds[-1][0]:.1f})" * (len(rounds) > 1)
            print(
                "|",
                " | ".join([title, *cells[:2], peer_title, *cells[2:], f"{ratio:.1f}{spread}"]),
                "|",
                flush=True,
            )
    seconds, torch_seconds = start_up()
    print(f"\nOne line, whole process: {seconds:.2f} s, {seconds / torch_seconds:.2f} times `import torch`.")


if __name__ == "__main__":
    main()
