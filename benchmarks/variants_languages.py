"""How much French the word list step removes from Dutch, and how much Dutch it loses.

    python benchmarks/variants_languages.py [--split test] [--volumes 1 2 3] [--share 0.1]

Single FreEMnorm lines, in their original spelling, go in at random places between the Daghregisters' lines.
"""

import argparse
import os
import random
from pathlib import Path

import numpy as np
from omegaconf import OmegaConf

from respell.commands.hydra_support.launch import CONF, typed
from respell.text.files import read_lines
from respell.variants.corpus.cleaning import Cleaner
from respell.variants.corpus.languages import find_foreign, passages
from respell.variants.settings import WordSettings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test")
    parser.add_argument("--volumes", nargs="+", type=int, default=(1, 2, 3))
    parser.add_argument("--share", type=float, default=0.1, help="French lines per Dutch line")
    options = parser.parse_args()
    data, chance = Path(os.environ["RESPELL_DATA"]), random.Random(0)
    cleaner = Cleaner(typed(WordSettings, OmegaConf.load(CONF / "variants/cluster.yaml").words))
    volumes = sorted((data / "daghregisters/txt").iterdir())
    pages = [page for number in options.volumes for page in sorted(volumes[number].iterdir())]
    dutch = [line for page in pages for line in cleaner.clean(read_lines(page))]
    works = sorted((data / "freemnorm/split" / options.split).iterdir())
    french = [line.split("\t")[0] for work in works for line in read_lines(work) if line.strip()]
    french = chance.sample(french, min(len(french), round(options.share * len(dutch))))
    places = [*range(len(dutch)), *(chance.uniform(0, len(dutch)) for _ in french)]
    lines = sorted(zip(places, dutch + french, [False] * len(dutch) + [True] * len(french), strict=True))
    texts, foreign = zip(*((text, side) for _, line, side in lines for text in passages(line)), strict=True)
    removed = np.array([bool(code) for code in find_foreign(texts, ["fr"])])
    words = np.array([sum(1 for _ in cleaner.words(text)) for text in texts])
    for name, side in (("French", np.array(foreign)), ("Dutch", ~np.array(foreign))):
        print(
            f"{name}: removed {words[side & removed].sum() / words[side].sum():.2%} of {words[side].sum():,} words, "
            f"{removed[side].mean():.2%} of {side.sum():,} passages"
        )


if __name__ == "__main__":
    main()
