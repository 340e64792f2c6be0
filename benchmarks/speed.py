"""Time respell beside its peers, with the same threads and text. Run it on an idle machine.

    python benchmarks/speed.py [ROW ...] [--tagger RUN] [--transformer RUN] [--unpaired RUN]

Without names, it makes the rows against CTranslate2 whose models it has. Each timing has its own process.
"""

import argparse
import gc
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import respell
from respell.bundled import BUNDLED, ready_models
from respell.text.languages import identifier
from respell.text.pairs import Pair, write_pairs

WARM_UP = 30  # lines, which are not timed
PEER_CHARACTERS = 40_000  # CTranslate2 reads a sample of a book, as it takes the same time for each part
AVX2_ALONE = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "CT2_FORCE_CPU_ISA": "AVX2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}
Work = Callable[[list[Pair]], object]


class Contender(NamedTuple):
    title: str
    model: str
    """A peer, a ready model, or the flag that gives a run."""
    beam: int | None = None
    margin: float | None = None
    by_length: bool = False
    """Whether Marian's training batches hold lines of one length."""


CTRANSLATE2 = Contender("CTranslate2 int8, greedy", "ctranslate2")


class Row(NamedTuple):
    ours: Contender
    peer: Contender = CTRANSLATE2
    text: str = "ligurian"
    avx2: bool = False


def all_rows() -> dict[str, Row]:
    greedy = Contender("transformer, greedy", "transformer", 1)
    beam = Contender("transformer, beam 5", "transformer", 5)
    full = Contender("transformer, beam 5, no margin", "transformer", 5, float("inf"))
    marian = Contender("Marian, beam 5", "marian", 5)
    training = partial(Row, Contender("transformer, training", "training"), text="ligurian training")
    return {
        **{name: Row(Contender(f"ready model `{name}`", name), text=name) for name in ready_models()},
        "avx2": Row(Contender(f"ready model `{BUNDLED.name}`, AVX2 alone", BUNDLED.name), avx2=True),
        "tagger": Row(Contender("default recipe with `data.mono`", "tagger")),
        "unpaired": Row(Contender("model without pairs", "unpaired"), text="dutch"),
        "transformer": Row(greedy),
        "marian": Row(greedy, Contender("Marian, greedy", "marian", 1)),
        "beam": Row(beam, marian),
        "full-beam": Row(full, marian),
        "training": training(Contender("Marian, shuffled batches", "marian training")),
        "sorted-training": training(
            Contender("Marian, batches by length", "marian training", by_length=True)
        ),
    }


def timed(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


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


def prepare(contender: Contender, model: str, pairs: list[Pair], threads: int) -> Work:
    import peers

    if contender == CTRANSLATE2:
        return peers.ctranslate2_int8(pairs, threads)
    if contender.model == "marian":
        return partial(peers.Marian(pairs).normalize, beam=contender.beam)
    if contender.model == "marian training":
        return partial(peers.Marian(pairs).train, by_length=contender.by_length)
    normalizer = respell.load(model)
    if any(language.code for language in normalizer.languages):
        identifier()  # it loads at the first doubtful line, and no side's loading is timed
    if contender.beam:
        normalizer.model.settings.beam = contender.beam
    if contender.margin:
        normalizer.model.settings.beam_margin = contender.margin
    return lambda some: normalizer.normalize([pair.source for pair in some])


def measure(contender: Contender, pairs: list[Pair], arguments: argparse.Namespace) -> tuple[float, float]:
    """Source characters a second, and the process's peak memory in MB."""
    import torch

    torch.set_num_threads(arguments.threads)
    if contender.model == "training":
        seconds = our_training(pairs)
    else:
        work = prepare(contender, model_of(contender, arguments), pairs, arguments.threads)
        work(pairs[:WARM_UP])
        pairs = pairs[WARM_UP:]
        gc.freeze()  # as `respell normalize` does
        seconds = timed(partial(work, pairs), arguments.clock)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return sum(len(pair.source) for pair in pairs) / seconds, peak


def model_of(contender: Contender, arguments: argparse.Namespace) -> str | None:
    """None for a run that was not given."""
    return getattr(arguments, contender.model, contender.model)


def start_up() -> tuple[float, float]:
    """Median seconds of `respell normalize` on one line, and of importing torch, run in turns."""
    commands = [sys.executable, "-m", "respell", "normalize"], [sys.executable, "-c", "import torch"]
    line = "Ûnn-a rondaninn-a affamâ\n".encode()
    rounds = [
        [timed(partial(subprocess.run, c, input=line, capture_output=True, check=True)) for c in commands]
        for _ in range(9)
    ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    return ours, theirs


def print_rows(rows: list[Row], arguments: argparse.Namespace) -> None:
    from texts import text

    @cache
    def result(contender: Contender, name: str, avx2: bool, turn: int) -> tuple[float, float]:
        pairs = text(name, PEER_CHARACTERS if contender == CTRANSLATE2 and name != "ligurian" else None)
        with (
            patch.dict(os.environ, AVX2_ALONE if avx2 else {}),
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
        ):
            return process.submit(measure, contender, pairs, arguments).result()

    print("| respell | Characters/s | MB | Peer | Characters/s | MB | Ratio |\n|---|--:|--:|---|--:|--:|--:|")
    for row in rows:
        turns = [
            [result(side, row.text, row.avx2, turn) for side in (row.ours, row.peer)]
            for turn in range(arguments.rounds)
        ]
        rounds = sorted((a[0] / b[0], *a, *b) for a, b in turns)
        ratio, *values = rounds[(len(rounds) - 1) // 2]
        cells = [f"{value:,.0f}" for value in values]
        spread = f" ({rounds[0][0]:.1f} to {rounds[-1][0]:.1f})" * (len(rounds) > 1)
        cells = [row.ours.title, *cells[:2], row.peer.title, *cells[2:], f"{ratio:.1f}{spread}"]
        print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    rows = all_rows()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join([*rows, "start-up"]))
    parser.add_argument("--tagger", metavar="RUN", help="respell train data=ligurian data.use_own_mono=true")
    parser.add_argument("--transformer", metavar="RUN", help="respell train data=ligurian model=transformer")
    parser.add_argument("--unpaired", metavar="RUN", help="respell train data.corpus=PATH data.language=nl")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=1, help="take turns this often, and print the median")
    parser.add_argument(
        "--cpu-time",
        dest="clock",
        action="store_const",
        const=time.process_time,
        default=time.perf_counter,
        help="time inference by the processor's seconds: with --threads 1, a busy machine will do",
    )
    arguments = parser.parse_args()
    ready = {name: row for name, row in rows.items() if model_of(row.ours, arguments)}
    for name in arguments.rows:
        if name not in (*ready, "start-up"):
            parser.error(
                f"{name} needs --{rows[name].ours.model}" if name in rows else f"no row is named {name}"
            )
    names = arguments.rows or [name for name, row in ready.items() if row.peer == CTRANSLATE2]
    if chosen := [rows[name] for name in names if name in rows]:
        print_rows(chosen, arguments)
    if "start-up" in names:
        seconds, torch_seconds = start_up()
        print(
            f"\nOne line, whole process: {seconds:.2f} s, {seconds / torch_seconds:.2f} times `import torch`."
        )


if __name__ == "__main__":
    main()
