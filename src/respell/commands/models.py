"""`respell models`: list the ready models, as their cards describe them."""

import argparse
from collections.abc import Sequence

from respell.bundled import ready_models
from respell.normalization.cards import headline, read_card

COLUMNS = {"period": "period", "source": "source", "licence": "license"}


def parser() -> argparse.ArgumentParser:
    return argparse.ArgumentParser("respell models", description="List the models that come with respell.")


def main(argv: Sequence[str]) -> None:
    parser().parse_args(argv)
    rows = [["name", *COLUMNS, "score"]]
    for name, folder in ready_models().items():
        card = read_card(folder)
        cells = [name, *map(card.get, COLUMNS.values()), headline(card)]
        rows.append([str(cell or "-") for cell in cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths, strict=False)).rstrip())
    print("\nUse one with: respell normalize --model NAME FILE")
