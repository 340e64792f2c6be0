import functools
import hashlib
import itertools
import shlex
import textwrap
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.errors import RespellError
from respell.normalization.data import download
from respell.normalization.data.held_out import HeldOut
from respell.normalization.data.printed import as_printed
from respell.normalization.data.splits import (
    hold_out,
    joined,
    load_splits,
    read_splits,
    thinned,
)
from respell.normalization.models.profile import Profile
from respell.normalization.training.examples import masked_pairs
from respell.text.pairs import Pair
from respell.text.scores import count_errors, rates


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A loopback server with one file, and an empty data folder."""
    served = tmp_path / "served"
    served.mkdir()
    (served / "a.txt").write_bytes(b"text")
    (tmp_path / "set.txt").write_text(f"a.txt {hashlib.sha256(b'text').hexdigest()}\n")
    monkeypatch.setattr(download, "CHECKSUMS", tmp_path)
    monkeypatch.setenv("RESPELL_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=served)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield download.Repository("set", f"http://127.0.0.1:{server.server_port}"), served, server
        server.shutdown()


def test_a_missing_file_is_downloaded_once(upstream, tmp_path):
    repository, served, _ = upstream
    assert repository.fetch("a.txt") == tmp_path / "data" / "set" / "a.txt"
    (served / "a.txt").unlink()
    assert repository.fetch("a.txt").read_text() == "text"


def test_a_download_with_another_checksum_is_discarded(upstream, tmp_path):
    repository, served, _ = upstream
    (served / "a.txt").write_text("tampered")
    with pytest.raises(RespellError, match="checksum"):
        repository.fetch("a.txt")
    assert not list((tmp_path / "data" / "set").iterdir())


def test_being_offline_gives_the_remedy(upstream):
    repository, _, server = upstream
    server.shutdown()
    server.server_close()
    with pytest.raises(RespellError, match=r"could not be downloaded .* set RESPELL_DATA"):
        repository.fetch("a.txt")


@pytest.mark.parametrize("name", ["ligurian", "histnorm", "freemnorm", "kjv-1611", "kjv-1769"])
def test_checksums_are_those_of_the_real_files(real_data, name):
    for line in (download.CHECKSUMS / f"{name}.txt").read_text().splitlines():
        path, checksum = shlex.split(line)
        assert hashlib.sha256((real_data / name / path).read_bytes()).hexdigest() == checksum


def test_the_ligurian_split(data_settings, real_data):
    joint = load_splits(data_settings(name="ligurian"))
    assert [len(part) for part in (joint.train, joint.valid, joint.test, joint.mono)] == [
        2654,
        378,
        760,
        0,
    ]
    assert {pair.line % 10 for pair in joint.valid} == {0}
    assert {pair.line % 10 for pair in joint.test} == {1, 2}
    alone = load_splits(data_settings(name="ligurian", source="balilla"))
    assert alone.test == [pair for pair in joint.test if pair.tag == "balilla"]


@pytest.mark.parametrize(
    ("part", "published"),
    [
        ("german/german-ridges", 44.38),
        ("icelandic/icelandic-icepahc", 47.62),
        ("slovene/slovene-goo300k-bohoric", 40.75),
    ],
)
def test_histnorm_is_prepared_as_published(data_settings, real_data, part, published):
    test = read_splits(data_settings(name="histnorm", part=part, test_on="test")).test
    assert round(100 * sum(pair.source == pair.target for pair in test) / len(test), 2) == published
    sources, targets, *_ = zip(*joined(test), strict=True)
    assert round(rates(count_errors(sources, targets).sum(0))["word_accuracy"], 2) == published


def test_running_tokens_are_joined_between_empty_rows_and_limited_as_tokens(data_settings, tmp_path):
    path = tmp_path / "tokens.tsv"
    path.write_text("vnd\tund\ndaz\tdass\n\n" + "ſo\tso\n" * 30)
    splits = read_splits(data_settings(train=str(path), running=True, limit=25))
    assert [pair.target for pair in splits.train] == ["und dass", " ".join(["so"] * 20), "so so so"]
    assert splits.train[0].source == "vnd daz"
    assert not splits.findings


@given(
    st.lists(st.tuples(st.text("abſ", min_size=1), st.text("ab", min_size=1), st.integers(1, 2)), max_size=60)
)
def test_joining_keeps_every_token_in_order(rows):
    numbers = itertools.accumulate(step for *_, step in rows)
    lines = joined([Pair(*row[:2], line=number) for row, number in zip(rows, numbers, strict=True)])
    words = [word for line in lines for word in zip(line.source.split(), line.target.split(), strict=True)]
    assert words == [row[:2] for row in rows]


@given(st.lists(st.text("abA ", min_size=1, max_size=4), min_size=2), st.integers(0, 5))
def test_held_out_lines_are_on_one_side_only(data_settings, sources, seed):
    pairs = [
        Pair(source, "x", line=number) for number, source in enumerate([*sources, "c", "d"]) if source.strip()
    ]
    train, valid = hold_out(pairs, data_settings(split_seed=seed))
    assert train and valid
    assert sorted(train + valid) == sorted(pairs)
    assert not {tuple(p.source.lower().split()) for p in train} & {
        tuple(p.source.lower().split()) for p in valid
    }
    assert (train, valid) == hold_out(pairs, data_settings(split_seed=seed))


@pytest.mark.parametrize(
    ("line", "allowed"),
    [
        ("O dixe: «L’é un bello giorno, ancheu à Zena».", False),
        ("Doman o saià ben ciù bello ancon", False),
        ("Doe parolle", False),
        ("天地玄黃宇宙洪荒日月盈昃辰宿列張寒來暑往秋收冬藏閏餘", False),
        ("parolla", True),
        ("un bello giorno", True),
    ],
)
def test_monolingual_text_loses_held_out_lines_but_not_their_words(line, allowed):
    held = [
        "l'é un bello giorno ancheu à Zena. Doman o saià ben ciù bello ancon.",
        "doe parolle",
        "parolla",
        "天地玄黃宇宙洪荒日月盈昃辰宿列張寒來暑往秋收冬藏閏餘",
    ]
    assert HeldOut([Pair(text, text) for text in held]).filter([line]) == [line] * allowed


QUOTED = "the merchant gave us a very good price for the wool that we had brought from the north country"


@given(st.integers(5, 60), st.integers(1, 60))
def test_held_out_text_is_found_however_both_sides_are_wrapped(mono_width, test_width):
    held = [Pair(line, line) for line in textwrap.wrap(QUOTED, test_width, break_long_words=False)]
    before, after = "a line that stands before it", "and one that follows"
    mono = [before, *textwrap.wrap(QUOTED, mono_width), after]
    assert HeldOut(held).filter(mono) == [before, after]


def test_a_quotation_does_not_cost_a_book_on_one_line(data_settings, toy_file, tmp_path):
    (tmp_path / "test.tsv").write_text(f"{QUOTED}\t{QUOTED}\n")
    (tmp_path / "book.txt").write_text(f"{'more of this book ' * 900}{QUOTED} {'more of this book ' * 900}")
    files = {"train": toy_file, "test": tmp_path / "test.tsv", "mono": tmp_path / "book.txt"}
    text = " ".join(load_splits(data_settings(**{key: str(path) for key, path in files.items()})).mono)
    assert "merchant" not in text
    assert text.count("book") > 1500


def test_a_word_list_keeps_the_words_of_a_test_list():
    words = sorted(
        {*QUOTED.split(), *["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]}
    )
    assert HeldOut([Pair(word, word) for word in words]).filter(words) == words
    assert HeldOut([Pair(word, word) for word in QUOTED.split()]).filter(words) == words


def test_empty_sides_and_a_file_used_twice_are_reported(data_settings, tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("one two\tone too\nlost line\t\nthree four\tthree for\nfive six\tfive sex\n")
    assert "empty side, at line 2" in " ".join(load_splits(data_settings(train=str(path))).findings)
    assert "is also in" in " ".join(load_splits(data_settings(train=str(path), valid=str(path))).findings)


def test_long_lines_without_spaces_are_cut_and_kept():
    pairs = [Pair("天地玄黃" * 75, "天地玄黄" * 75)]
    pieces = masked_pairs(pairs, Profile.measure(pairs), 64)
    assert max(len(piece.source) for piece in pieces) == 64
    assert "".join(piece.target for piece in pieces) == pairs[0].target


def test_printed_lines_have_the_originals_capitals_and_punctuation():
    rows = [
        ("Die", "die"),
        ("art", "Art"),
        ("(", "("),
        ("jch", "ich"),
        (")", ")"),
        ("˖", ":"),
        ("iſts", "ist es"),
        (".", "."),
    ]
    tokens = [Pair(*row, line=10 * line + number) for line in range(4) for number, row in enumerate(rows)]
    *closed, apart = (line[:2] for line in as_printed(tokens))
    assert closed == [("Die art (jch) ˖ iſts.", "Die art (ich) ˖ ist es.")] * 3
    assert apart == ("Die art ( jch ) ˖ iſts .", "Die art ( ich ) ˖ ist es .")


@given(st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=3).map(" ".join)), st.integers(1, 3))
def test_thinning_keeps_each_word_as_often_as_asked(lines, most):
    pairs = [Pair(line, line, line=number) for number, line in enumerate(lines)]
    kept = thinned(pairs, most)
    assert kept == [pair for pair in pairs if pair in kept]
    assert len(kept) <= 5 * most
    for word in "abcde":
        assert sum(pair.source.count(word) for pair in kept) >= min(most, "".join(lines).count(word))


def test_a_habit_is_added_to_training_originals_alone(data_settings, tmp_path):
    (tmp_path / "pairs.tsv").write_text("".join(f"Wee saw {n}\tWe saw {n}\n" for n in range(100)))
    splits = load_splits(data_settings(train=str(tmp_path / "pairs.tsv"), also_spelled={"w": "vv"}))
    copies = [pair for pair in splits.train + splits.valid if "vv" in pair.source]
    assert copies == splits.train[90:]
    assert {(pair.source[:9], pair.target[:6]) for pair in copies} == {("VVee savv", "We saw")}
    with pytest.raises(RespellError, match="also_spelled maps letters"):
        data_settings(also_spelled="vv")
