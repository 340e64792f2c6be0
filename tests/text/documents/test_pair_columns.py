import json

import pytest

from respell.errors import RespellError
from respell.normalization.data.splits import read_parts
from respell.text.files import read_lines
from respell.text.pairs import Pair, read_pairs, write_pairs

PAIRS = [("Wee haue liued", "We have lived"), ("the citie", "the city"), ("vnto him", "unto him")]


def table(folder, header, layout="{0}\t{1}"):
    rows = [header, *(layout.format(*pair, n) for n, pair in enumerate(PAIRS))]
    (folder / "pairs.tsv").write_text("\n".join(rows))
    return folder / "pairs.tsv"


def sides(pairs):
    return [pair[:2] for pair in pairs]


@pytest.mark.parametrize(
    ("header", "layout"),
    [
        ("modernized\toriginal", "{1}\t{0}"),
        ("Modern spelling\tOriginal spelling", "{1}\t{0}"),
        ("text_new,text_old", "{1},{0}"),
        ("original\tnormalized\tsource", "{0}\t{1}\tMS Harley {2}"),
        ("source\toriginal\ttarget", "MS Harley {2}\t{0}\t{1}"),
        ("id\toriginal\tmodernized", "1r.{2}\t{0}\t{1}"),
        ("Editor:\tA. Smith\nnew\told", "{1}\t{0}"),
    ],
)
def test_names_decide_the_direction(tmp_path, header, layout):
    assert sides(read_pairs(table(tmp_path, header, layout))) == PAIRS


@pytest.mark.parametrize(
    ("header", "layout"),
    [
        ("neu\talt", "{1}\t{0}"),
        ("neue Schreibung;alte Schreibung", "{1};{0}"),
        ("Neuschreibung\tAltschreibung", "{1}\t{0}"),
        ("moderne\tancien", "{1}\t{0}"),
        ("normalisiert\toriginal", "{1}\t{0}"),
        ("normalised\tunnormalised", "{1}\t{0}"),
        ("ny\tgammal", "{1}\t{0}"),
        ("Neuhochdeutsch\tFrühneuhochdeutsch", "{1}\t{0}"),
        ("Column1\tColumn2", "{1}\t{0}"),
        ("Briefe\n\nneu\talt", "{1}\t{0}"),
        ("Nr\talt\tneu", "1r.{2}\t{0}\t{1}"),
        ("", "1r.{2}\t{0}\t{1}"),
        ("Urtext\tmodern\tsource", "{0}\t{1}\tMS Harley {2}"),
        ("raw\tdiplomatic\tmodern", "{0}\t{0}\t{1}"),
    ],
)
def test_unclear_columns_are_asked_for(data_settings, tmp_path, header, layout):
    with pytest.raises(RespellError, match=r"pairs\.tsv: .*data\.source_column=.*data\.target_column="):
        read_parts(data_settings(train=str(table(tmp_path, header, layout))))


@pytest.mark.parametrize("rows", [PAIRS, [("vnnd", "und"), ("seyn", "sein"), ("Theil", "Teil")]])
@pytest.mark.parametrize(
    "header",
    [
        "New High German\tEarly New High German",
        "modern form\tform in the source text",
        "Modern spelling (from OED)\tSpelling",
        "Modern English\tEarly Modern English",
        "français\tmoyen français",
        "Wort in der heutigen Schreibung\tWort in der Schreibung des Drucks",
    ],
)
def test_a_long_header_is_asked_about(tmp_path, header, rows):
    (tmp_path / "pairs.tsv").write_text("\n".join([header, *(f"{new}\t{old}" for old, new in rows)]))
    with pytest.raises(RespellError, match="looks like a header"):
        read_pairs(tmp_path / "pairs.tsv")


@pytest.mark.parametrize(
    ("header", "source", "target"),
    [
        ("Nr\tneu\talt", "Alt", "neu"),
        ("", "3", "2"),
        ("id\tmodern\talt", "alt", None),
        ("id\tnew\told", "3", "2"),
    ],
)
def test_settings_name_the_columns(data_settings, tmp_path, header, source, target):
    path = table(tmp_path, header, "{2}\t{1}\t{0}")
    settings = data_settings(train=str(path), source_column=source, target_column=target)
    assert sides(read_parts(settings).train) == PAIRS


@pytest.mark.parametrize(("source", "target"), [("old", "neu"), ("1", "3"), ("1", "1"), ("1", None)])
def test_columns_that_are_not_there_are_refused(data_settings, tmp_path, source, target):
    with pytest.raises(RespellError, match=r"data\.source_column"):
        read_parts(
            data_settings(train=str(table(tmp_path, "neu\talt")), source_column=source, target_column=target)
        )


@pytest.mark.parametrize(
    "top",
    [
        "the\tthe\nolde\told\nold\tnew",
        "the\tthe\n\nnew\told",
        "&\tand\nold\tnew",
        "olde\told",
        "newe\tnew",
        "ye\tthe",
        "Old, new, and borowed\tOld, new, and borrowed",
        "Mr\tMaster",
        "&\tand",
        "vs\tus",
        "Ie ſçay que luy & moy\tJe sais que lui et moi",
        "Vnder phvrie phar sea\tUnder fury far sea",
        "you & I\tyou and I",
        "I saw M. Smith there\tI saw Master Smith there",
        "the king and ye queen\tthe king and the queen",
        "the old citie\tthe old city",
    ],
)
def test_a_pair_is_not_taken_for_a_header(tmp_path, top):
    expected = [tuple(line.split("\t")) for line in top.split("\n") if line]
    assert sides(read_pairs(table(tmp_path, top))) == expected + PAIRS


def test_written_pairs_that_start_like_a_header_come_back(tmp_path):
    pairs = [Pair("neu", "alt"), *(Pair(*pair) for pair in PAIRS)]
    write_pairs(tmp_path / "pairs.tsv", pairs)
    assert sides(read_pairs(tmp_path / "pairs.tsv")) == sides(pairs)


@pytest.mark.parametrize(
    "record",
    [
        lambda old, new: {"source": old, "target": new},
        lambda old, new: {"id": 1, "norm": new.split(), "orig": old.split(), "source": None},
        lambda old, new: {"translation": {"src": old, "trg": new}},
    ],
)
def test_pairs_from_json(tmp_path, record):
    records = [record(*pair) for pair in PAIRS]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)) + "\n\n")
    (tmp_path / "a.json").write_text(json.dumps(records, indent=1))
    expected = [Pair(*pair, line=n) for n, pair in enumerate(PAIRS, 1)]
    assert read_pairs(tmp_path / "a.jsonl") == read_pairs(tmp_path / "a.json") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"neu": "und", "alt": "vnd"}', "found 'neu', 'alt'"),
        ('{"old": "a", "new": "b"}\n{"old"', "line 2: not JSON"),
    ],
)
def test_unclear_json_is_refused(tmp_path, text, message):
    (tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(RespellError, match=message):
        read_pairs(tmp_path / "a.jsonl")


def test_pairs_from_conllu(tmp_path):
    (tmp_path / "a.conllu").write_text("1\tbey" + "\t_" * 7 + "\tNorm=bei\n2\tmir" + "\t_" * 8 + "\n")
    assert sides(read_pairs(tmp_path / "a.conllu")) == [("bey mir", "bei mir")]


def test_real_files_without_a_header_lose_no_row(real_data):
    for path in [*real_data.glob("histnorm/**/*.dev.txt"), *real_data.glob("freemnorm/split/dev/*")]:
        assert len(read_pairs(path)) == sum(1 for line in read_lines(path) if line.strip())
