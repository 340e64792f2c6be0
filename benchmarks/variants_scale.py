"""Write a long word list for timing `respell cluster`: modern German and Slovene words, and misspellings.

python benchmarks/variants_scale.py FILE [--words 500000]
/usr/bin/time -v respell cluster wordlist=FILE out=DIR
"""

import argparse
import os
import random
from pathlib import Path

from respell.text.files import read_lines
from respell.variants.corpus.vocabulary import Vocabulary

SWAPS = [("i", "y"), ("u", "v"), ("k", "ck"), ("t", "th"), ("s", "ſ"), ("e", "é"), ("n", "nn"), ("z", "tz")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--words", type=int, default=500_000)
    options = parser.parse_args()
    lists = Path(os.environ["RESPELL_DATA"], "histnorm/datasets/modern").glob("*.uniq")
    modern = sorted({word.lower() for path in lists for word in read_lines(path) if word.isalpha()})
    chance = random.Random(0)
    modern = chance.sample(modern, min(len(modern), options.words * 2 // 3))
    words = dict.fromkeys(modern)
    while len(words) < options.words:
        words[chance.choice(modern).replace(*chance.choice(SWAPS), 1)] = None
    Vocabulary.of({word: int(2 * chance.paretovariate(1)) for word in words}).write(options.file)


if __name__ == "__main__":
    main()
