import random
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.commands.main import main
from respell.errors import RespellError
from respell.text.editions.alignment import Alignment
from respell.text.editions.words import Edition
from respell.text.files import read_lines
from respell.text.pairs import read_aligned, read_pairs

OLD = "Wee haue liued in the citie, & my Ladie\nwill trauel to morrow vnto the coun-\ntrie. It shalbe a great ioy."
NEW = """A note by the editor.

We have lived in the city. And my LADY will travel tomorrow unto the country; it shall be a great joy!"""
PAIRS = [
    (
        "Wee haue liued in the citie, & my Ladie will trauel to morrow vnto the countrie.",
        "We have lived in the city, and my Lady will travel tomorrow unto the country.",
    ),
    ("It shalbe a great ioy.", "It shall be a great joy."),
]


def aligned(old, new):
    editions = Edition("old"), Edition("new")
    for edition, text in zip(editions, (old, new), strict=True):
        edition.add(edition.name, text.splitlines())
    return Alignment(*editions)


def sentences(count, seed=0):
    generator = random.Random(seed)
    words = ["".join(generator.choices("abdeiklmnorstuv", k=generator.randint(2, 8))) for _ in range(400)]
    return [" ".join(generator.choices(words, k=12)) + "." for _ in range(count)]


def aged(text):
    return text.replace("v", "u").replace("s", "ſ").replace("ki", "ky")


def targets(alignment):
    return [pair.target for pair in alignment.pairs()]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old.txt").write_text(OLD, encoding="utf-8")
    Path("new.txt").write_text(NEW, encoding="utf-8")


@pytest.mark.parametrize("output", ["pairs.tsv", "pairs.xlsx"])
def test_pairs_hold_the_spelling_alone(folder, capsys, output):
    main(["align", "old.txt", "new.txt", "-o", output])
    assert [pair[:2] for pair in read_pairs(Path(output))] == PAIRS
    assert read_lines(Path("pairs.left-out.tsv"))[1:] == ["new.txt\t1\t5\tA note by the editor"]
    assert "old.txt: 100.0% of 21 words paired" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("old.txt new.txt -o other.txt", "exists already; --force"),
        ("old.txt new.txt -o new.txt --force", "is part of an edition"),
        ("old.txt other.txt -o pairs.tsv", "share next to no text"),
        ("old.txt wide.txt -o pairs.tsv", "--new-encoding utf-16"),
        ("old.txt new.txt -o pairs.docx", "must end in"),
    ],
)
def test_mistakes_write_nothing(folder, arguments, message):
    Path("other.txt").write_text("\n".join(sentences(5)))
    Path("wide.txt").write_text(NEW, encoding="utf-16")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(SystemExit, match=message):
        main(["align", *arguments.split()])
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_files_of_unequal_length_point_to_the_command(folder):
    Path("new.txt").write_text("one line")
    with pytest.raises(RespellError, match=r"respell align old\.txt new\.txt"):
        read_aligned(Path("old.txt"), Path("new.txt"))


def test_gaps_and_rewritten_passages_are_left_out():
    text, other = sentences(60), sentences(40, seed=1)
    old = textwrap.fill(aged(" ".join(text)), 50)
    alignment = aligned(old, "\n".join(other[:30] + text[:20] + other[30:] + text[30:55]))
    assert targets(alignment) == text[:20] + text[30:55]
    assert [[omission.words for omission in side] for side in alignment.omissions()] == [
        [120, 60],
        [360, 120],
    ]


@pytest.mark.parametrize("numbered", ["{0}{1}.", "{1}{0}.", "{1}¹²."])
def test_numbers_of_verses_and_notes_stay_out_of_the_pairs(numbered):
    text = sentences(20)
    new = " ".join(numbered.format(number, line[:-1]) for number, line in enumerate(text, 1))
    assert targets(aligned(aged(" ".join(text)), new)) == text


def test_numbers_that_both_editions_have_stay():
    line = "On the 25th of May, 1,200 men of the 3rd company saved 4d in 1611-12."
    assert targets(aligned(aged(line), line)) == [line]


def test_moved_passages_are_found():
    text = sentences(60)
    alignment = aligned(aged(" ".join(text)), " ".join(text[45:] + text[15:45] + text[:15]))
    assert " ".join(targets(alignment)) == " ".join(text)


def test_a_text_that_repeats_itself_is_aligned():
    text = sentences(20)
    assert targets(aligned(aged(" ".join(text * 6)), " ".join(text * 5))) == text * 5


@given(
    *[
        st.lists(st.sampled_from(["vnd", "und", "zu", "sammen", "zusammen", "&", "1", ".", "-\n"])).map(
            " ".join
        )
    ]
    * 2
)
def test_each_word_is_paired_or_reported(old, new):
    alignment = aligned(old, new)
    paired = Edition("pairs")
    paired.add("pairs", [pair.source + " |" for pair in alignment.pairs()])
    left_out = sum(omission.words for omission in alignment.omissions()[0])
    assert len(paired.words) + left_out == len(alignment.old.words)


def test_real_editions_are_paired(real_data):
    pairs = read_pairs(real_data / "histnorm/datasets/historical/german/german-ridges.dev.txt")
    alignment = aligned(
        *(textwrap.fill(" ".join(pair[side] for pair in pairs), 60 + side) for side in (0, 1))
    )
    assert sum(omission.words for omission in alignment.omissions()[0]) < 0.03 * len(alignment.old.words)
