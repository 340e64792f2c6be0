from itertools import pairwise

from respell.text.checks import check_splits
from respell.text.pairs import Pair, read_aligned

LINES = [
    ("Vnd er gieng in den Waldt hinein", "Und er ging in den Wald hinein"),
    ("Das Waſſer iſt ſehr kalt geweſen", "Das Wasser ist sehr kalt gewesen"),
    ("Wo bleybt mein Bruder ſo lang", "Wo bleibt mein Bruder so lange"),
]


def numbered(rows):
    return [Pair(source, target, line=line) for line, (source, target) in enumerate(rows, 1)]


def test_each_kind_of_finding_gets_one_line():
    train = numbered([*LINES, LINES[0], (LINES[1][0] + ".", LINES[2][1]), ("ein Wort", " ")])
    assert check_splits({"train": train, "test": numbered(LINES[2:])}) == [
        "train: 1 pair with an empty side, at line 6",
        "train: 1 pair that may be misaligned, at line 5",
        "train: 1 pair seen before, at line 4 (first at 1)",
        "test: 1 pair whose source is also in train, at line 1 (there 3)",
    ]


def test_tokens_may_repeat_but_not_shift():
    tokens = [pair for source, target in LINES for pair in zip(source.split(), target.split(), strict=True)]
    assert check_splits({"train": numbered([*tokens, ("&", "und"), *tokens]), "test": numbered(tokens)}) == []
    shifted = [(source, target) for (source, _), (_, target) in pairwise(tokens)]
    (finding,) = check_splits({"train": numbered(shifted)})
    assert "15 pairs that may be misaligned" in finding


def test_a_copied_stretch_of_tokens_is_overlap():
    tokens = numbered((f"w{n}", f"w{n}") for n in range(300))
    findings = check_splits({"train": tokens, "test": tokens[150:]})
    assert findings == ["test: lines 151 to 250 also stand, word for word, in train"]


def test_real_pairs_are_aligned_until_they_are_shifted(real_data):
    folder = real_data / "ligurian/normalization"
    pairs = read_aligned(folder / "comedia.raw", folder / "comedia.norm")
    assert check_splits({"comedia": pairs}) == []
    shifted = [pair._replace(target=pairs[pair.line].target) for pair in pairs[500:-1]]
    assert "misaligned, at lines 501, 502" in check_splits({"comedia": pairs[:500] + shifted})[0]
