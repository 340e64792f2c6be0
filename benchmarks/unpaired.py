"""Word accuracy with no pairs, with answers and with a few pairs, and how much modern text changes.

    python benchmarks/unpaired.py ridges icelandic --answers 0 300 --pairs 1000

The corpus is the old side of all parts of a set. Training never sees the targets of the part that is scored.
"""

import argparse
import logging
from collections.abc import Iterator
from typing import Any

import respell
from respell.commands.hydra_support.launch import from_conf
from respell.normalization.data.named import Splits
from respell.normalization.data.splits import DataSettings, joined, read_mono, read_parts
from respell.normalization.normalizer import Normalizer
from respell.text.pairs import Pair
from respell.text.scores import count_errors, rates

LANGUAGES = {
    "ridges": "de",
    "icelandic": "is",
    "bohoric": "sl",
    "anselm": "de",
    "freemnorm": "fr",
    "ligurian": None,
}


def data_of(name: str, part: str) -> tuple[Splits, list[str]]:
    """The set as it is published, with `part` as its test part; and all its old text."""
    choices = [[]] if name == "ligurian" else [[f"data.test_on={each}"] for each in ("dev", "test")]
    settings = [from_conf(DataSettings, "data", f"data={name}", *choice) for choice in choices]
    dev, test = read_parts(settings[0]), read_parts(settings[-1])
    held = dev.valid or dev.test
    splits = Splits(test.train, test=held if part == "dev" else test.test)
    splits.mono = read_mono(settings[0], Splits([], held, test.test), own_mono=True)
    return splits, [pair.source for pair in test.train + held + test.test]


def scores(normalizer: Normalizer, pairs: list[Pair]) -> dict[str, float]:
    """Tokens are normalized in running lines, and then count one by one."""
    is_tokens = all(" " not in pair.source for pair in pairs)
    lines = joined(pairs) if is_tokens else pairs
    sources, targets = [line.source for line in lines], [line.target for line in lines]

    def measured(predictions: list[str]) -> dict[str, float]:
        return rates(count_errors(predictions, targets).sum(0))

    return {
        "word accuracy": measured(normalizer.normalize(sources))["word_accuracy"],
        "copying": measured(sources)["word_accuracy"],
        "modern words changed": 100 - measured(normalizer.normalize(targets))["word_accuracy"],
    }


def settings_of(arguments: argparse.Namespace, train: list[Pair]) -> Iterator[tuple[str, dict[str, Any]]]:
    pairs = [pair[:2] for pair in train]
    for budget in arguments.answers:
        for errors in arguments.errors if budget else [0]:
            asked = {"oracle": pairs, "budget": budget, "oracle_errors": errors} if budget else {}
            yield f"{budget} answers" + f", {errors:.0%} wrong" * bool(errors), asked
    for count in arguments.pairs:
        yield f"{count} pairs", {"train": pairs[:count]}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="+", choices=LANGUAGES)
    parser.add_argument("--part", choices=("dev", "test"), default="dev")
    parser.add_argument("--answers", type=int, nargs="*", default=[0], help="budgets of the simulated person")
    parser.add_argument("--errors", type=float, nargs="+", default=[0.0], help="shares of wrong answers")
    parser.add_argument(
        "--pairs", type=int, nargs="*", default=[], help="numbers of training pairs, from the first"
    )
    parser.add_argument("--no-list", action="store_true", help="without the set's modern word list")
    parser.add_argument("--set", nargs="*", default=[], metavar="KEY=VALUE", help="further settings")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    for name in arguments.sets:
        splits, corpus = data_of(name, arguments.part)
        mono = None if arguments.no_list else splits.mono or None
        for title, data in settings_of(arguments, splits.train):
            data |= {"corpus": corpus, "language": LANGUAGES[name], "mono": mono}
            figures = scores(respell.train(None, *arguments.set, data=data), splits.test)
            print(
                f"{name}, {title}:",
                ", ".join(f"{key} {value:.2f}" for key, value in figures.items()),
                flush=True,
            )


if __name__ == "__main__":
    main()
