from collections import Counter

from respell.normalization.data.splits import load_splits
from respell.normalization.training.drawn import drawn_lines


def test_listed_words_are_drawn_by_their_frequency_and_in_their_own_spelling():
    lines = list(drawn_lines("de", ["und", "groß", "Qxzwort", "z.b."], 200_000))
    assert 200_000 <= sum(map(len, lines)) < 200_100
    assert [word for word, _ in Counter(" ".join(lines).split()).most_common()] == ["und", "groß", "Qxzwort"]


def test_a_users_spelling_replaces_the_case_folded_one(data_settings, toy_file, tmp_path):
    (tmp_path / "words.txt").write_text("groß\n", encoding="utf-8")
    mono = load_splits(data_settings(train=toy_file, mono=tmp_path / "words.txt", language="de")).mono
    assert {"groß", "gross", "klein"}.intersection(mono) == {"groß", "klein"}
