"""Sort a model's wrong Ligurian test words by whether the references disagree among themselves.

python benchmarks/floor.py [MODEL]
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

import respell
from respell.commands.hydra_support.launch import from_conf
from respell.normalization.data.splits import DataSettings, is_usable, read_parts
from respell.text.align import word_pieces
from respell.text.folding import plain, tidy
from respell.text.marks import split_edges
from respell.text.pairs import Pair

KINDS = (
    "the references spell it so beside the same neighbour",
    "they spell it so, but only in other contexts",
    "they have the word, and never spell it so",
    "the word is new",
)


class Token(NamedTuple):
    before: str
    word: str
    after: str
    piece: str


def core(text: str) -> str:
    return plain(split_edges(text.strip())[1])


def tokens(pairs: Sequence[Pair]) -> Iterator[Token]:
    for pair in pairs:
        source = tidy(pair.source)
        words = ["", *map(core, source.split(" ")), ""]
        yield from map(
            Token, words, words[1:], words[2:], word_pieces(source, tidy(pair.target)), strict=False
        )


def evidence(token: Token) -> list[set[tuple[str, ...]]]:
    """What the other pairs must hold for each of KINDS but the last."""
    spelling = token.word, core(token.piece)
    sides = {(side, word, *spelling) for side, word in (("<", token.before), (">", token.after)) if word}
    return [sides, {spelling}, {(token.word,)}]


def main() -> None:
    splits = read_parts(from_conf(DataSettings, "data", "data=ligurian"))
    test = list(filter(is_usable, splits.test))
    known = {key for token in tokens(splits.train + splits.valid) for keys in evidence(token) for key in keys}
    results = respell.load(*sys.argv[1:2]).normalize([pair.source for pair in test])
    predicted = tokens([pair._replace(target=result) for pair, result in zip(test, results, strict=True)])
    words: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    for ours, theirs in zip(predicted, tokens(test), strict=True):
        if ours.piece != theirs.piece:
            kind = KINDS[[*(bool(keys & known) for keys in evidence(ours)), True].index(True)]
            words[kind] += 1
            errors[kind] += Levenshtein.distance(ours.piece.encode(), theirs.piece.encode())
    size = sum(len(pair.target.encode()) for pair in test)
    print("| The model's spelling of a wrong word | Words | Byte CER |\n|---|--:|--:|")
    for kind in KINDS:
        print(f"| {kind} | {words[kind]} | {100 * errors[kind] / size:.2f} |")


if __name__ == "__main__":
    main()
