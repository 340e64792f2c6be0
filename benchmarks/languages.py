"""How much foreign text each named data set's model leaves alone, and how much of its own test text.

The test does not depend on the network, so none is trained. Foreign lines are the other sets' test text, cut into
lines of 8 to 14 words, and so is each further file that is named: python benchmarks/languages.py [FILE ...]
"""

import random
import sys
from pathlib import Path

from respell.commands.hydra_support.launch import from_conf
from respell.normalization.data.splits import DataSettings, load_splits
from respell.normalization.training.languages import own_languages
from respell.text.corpus import stream_corpus
from respell.text.languages import foreign_spans

LANGUAGES = {
    "ligurian": "lij",
    "freemnorm": "fr",
    "ridges": "de",
    "anselm": "de",
    "icelandic": "is",
    "bohoric": "sl",
}
LINES = 500


def cut(text: list[str]) -> list[str]:
    generator, lines = random.Random(0), []
    words = [word for line in text for word in line.split() if any(map(str.isalpha, word))]
    while len(words) >= 14:
        size = generator.randint(8, 14)
        lines.append(" ".join(words[-size:]))
        del words[-size:]
    return generator.sample(lines, min(LINES, len(lines)))


def main() -> None:
    sets = {name: load_splits(from_conf(DataSettings, "data", f"data={name}")) for name in LANGUAGES}
    foreign = {name: cut([pair.source for pair in splits.test]) for name, splits in sets.items()}
    foreign |= {Path(file).stem: cut(list(stream_corpus(Path(file)))) for file in sys.argv[1:]}
    print("| Model | Own test lines passed over |", " | ".join(foreign), "|")
    for name, splits in sets.items():
        languages = own_languages(splits.train, splits.valid, splits.mono)
        own = foreign_spans([pair.source for pair in splits.test], languages)
        cells = [f"{100 * sum(map(bool, own)) / len(own):.2f}"]
        for other, lines in foreign.items():
            spans = foreign_spans(lines, languages)
            whole = sum(found == [(0, len(line))] for line, found in zip(lines, spans, strict=True))
            cells.append("" if LANGUAGES.get(other) == LANGUAGES[name] else f"{100 * whole / len(lines):.1f}")
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
