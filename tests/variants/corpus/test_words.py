import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.commands.hydra_support.launch import typed
from respell.errors import RespellError
from respell.text.files import read_lines
from respell.variants.corpus.cleaning import Cleaner
from respell.variants.corpus.concordance import read_contexts
from respell.variants.corpus.languages import find_foreign, passages
from respell.variants.corpus.reading import Reading
from respell.variants.corpus.vocabulary import read_counts
from respell.variants.settings import WordSettings
from respell.variants.workspace.files import CONCORDANCE


@pytest.fixture(scope="module")
def settings(defaults):
    return typed(WordSettings, defaults.words)


def words_of(text, settings):
    cleaner = Cleaner(settings)
    reading = Reading(list(cleaner.clean(text.split("\n"))), cleaner)
    return [reading.words[form] for form in reading.text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sy depende[ert] [ver]klaert voors(eyde) dep[ert?]", "sy dependeert verklaert voorseyde depert"),
        ("[fol. 2r] een [illegible] woort[sic] {in de\nmarge} ge[...]cht (nog wel)", "een woort nog wel"),
        ("ge-\nloopen ver¬\n  claert ge=\n=sien on-\nge-\nluck", "geloopen verclaert gesien ongeluck"),
        ("Oost-\nIndien, dit -\ndat", "oost indien dit dat"),
        ("d'onse d’onse 't huys t’ geschut in 't water", "d'onse d'onse 't huys t' geschut in 't water"),
        ("hy seyde 'komt hier' ende ‘gaet’.", "hy seyde komt hier ende gaet"),
        ("1750, den 3en; ½ ... -- _ §", "den"),
        ("gu\u0366t vo\u0301o\u0301r q\u0303 a\ue8bfb", "gu\u0366t vóór q\u0303 a\ue8bfb"),
        ("İstanbul istanbul İSTANBUL ILIK ılık", "istanbul istanbul istanbul ılık ılık"),
        ("ışık Işık KİTAPLIK kitaplık İLİK ılık Işik", "ışık ışık kitaplık kitaplık ilik ılık işik"),
        ("sin sın SIN Sın", "sin sın sin sın"),
        ("ΟΔΟΣ οδος Οδος ΣΟΦΟΣ σοφοσ", "οδος οδος οδος σοφοσ σοφοσ"),
        ("STRASSE Straße Masse maße ſein Sein", "straße straße masse maße ſein ſein"),
        ("J\u030cahan ǰahan ǅep ǄEP", "ǰahan ǰahan ǆep ǆep"),
        ("nan NULL λόγος слово", "nan null λόγος слово"),
    ],
)
def test_words_of_a_transcription(settings, text, expected):
    assert words_of(text, settings) == expected.split()


@given(
    st.lists(st.text("abſÿßꝰ", min_size=1, max_size=8), max_size=8),
    st.sampled_from([" ", ", ", "\n", " 12 "]),
)
def test_no_word_is_lost_or_changed(settings, words, gap):
    assert words_of(gap.join(words), settings) == [unicodedata.normalize("NFC", word) for word in words]


@given(st.text("ab'’[]-\n .1\u0301", max_size=30))
def test_spans_point_at_their_words(settings, text):
    cleaner = Cleaner(settings)
    for line in cleaner.clean(text.split("\n")):
        for word, start, end in cleaner.words(line):
            assert line[start:end] == word
            assert any(map(str.isalpha, word))


def test_the_step_reports_what_it_removed(folder, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/1.txt").write_text("Het huys <<marge>> 12 het\nhuys eens")
    (tmp_path / "rows.csv").write_text("id;verklaring\n1;een huys\n2;een huis\n")
    folder.run(f"corpus={tmp_path / 'pages'}", "words.remarks=['<<.*?>>']", "step=words")
    assert folder.table("wordlist.tsv", "token", "frequency") == [("het", "2"), ("huys", "2")]
    assert folder.table("removed.tsv", "kind", "text") == [
        ("number", "12"),
        ("rare word", "eens"),
        ("remark", "<<marge>>"),
    ]
    assert read_contexts(folder.path / CONCORDANCE, "het", 1) == [("", "Het", " huys 12 het huys eens")]
    assert not (folder.path / "clusters.json").exists()

    folder.run(f"corpus={tmp_path / 'rows.csv'}", "column=verklaring", "words.min_frequency=1", "step=words")
    assert folder.table("wordlist.tsv", "token", "frequency") == [("een", "2"), ("huis", "1"), ("huys", "1")]


def test_a_word_has_the_contexts_of_all_its_forms(folder, tmp_path):
    (tmp_path / "text.txt").write_text("İstanbul ILIK istanbul ılık İSTANBUL\n" * 2)
    folder.run(f"corpus={tmp_path / 'text.txt'}", "step=words")
    assert folder.table("wordlist.tsv", "token", "frequency") == [("istanbul", "6"), ("ılık", "4")]
    contexts = read_contexts(folder.path / CONCORDANCE, "istanbul", 9)
    assert [context.word for context in contexts] == [
        "İstanbul",
        "istanbul",
        "İSTANBUL",
        "İstanbul",
        "istanbul",
    ]


def test_a_run_folder_inside_the_corpus_is_not_read(folder, tmp_path):
    (tmp_path / "text.txt").write_text("een huys een huys")
    folder.run(f"corpus={tmp_path}", "step=words").run("step=words")
    assert folder.table("wordlist.tsv", "token", "frequency") == [("een", "2"), ("huys", "2")]


def test_named_languages_are_dropped(folder, tmp_path):
    french = "Le témoin déclare qu'il eſtoit dans la maiſon avec ſa femme et ſes enfans."
    dutch = "Den getuyge verclaert dat hy met sijne vrauwe in het huys is geweest."
    (tmp_path / "text.txt").write_text(f"{dutch} {french}\n{french}\n{dutch}\n")
    folder.run(f"corpus={tmp_path / 'text.txt'}", "words.drop_languages=[fr]", "step=words")
    assert {row[0] for row in folder.table("wordlist.tsv", "token", "frequency")} == set(
        dutch.lower()[:-1].split()
    )
    assert folder.table("removed.tsv", "kind", "text", "count") == [("passage in fr", french, "2")]
    assert "unknown language french" in folder.error("words.drop_languages=french")


def test_french_leaves_the_daghregisters(real_data, settings):
    pages = sorted((real_data / "daghregisters/txt").glob("*/*"))[100::25]
    dutch = [line for page in pages for line in Cleaner(settings).clean(read_lines(page))]
    works = sorted((real_data / "freemnorm/split/dev").iterdir())
    lines = [line.split("\t")[0] for work in works for line in read_lines(work)][::8]
    french = [passage for line in lines for passage in passages(line)]
    found = find_foreign(dutch + french, ["fr"])

    def removed(texts, codes):
        return sum(len(text) for text, code in zip(texts, codes, strict=True) if code) / len("".join(texts))

    assert removed(dutch, found[: len(dutch)]) < 0.01
    assert removed(french, found[len(dutch) :]) > 0.95


@pytest.mark.parametrize(
    "text",
    [
        "token\tfrequency\nnan\t1200\nnull\t3\n",
        "\ufeffMy list\r\n\r\nFrequency;Token\r\n1.200;nan\r\n3.0;null\r\n",
        "nan\t1000\tx\nnull\t3\ty\nnan\t200\tx\n",
    ],
)
def test_word_lists_as_people_save_them(tmp_path, text):
    (tmp_path / "list.tsv").write_text(text, newline="")
    assert read_counts(tmp_path / "list.tsv", "utf-8", 2) == {"nan": 1200, "null": 3}


def test_a_total_row_is_no_word(tmp_path):
    (tmp_path / "list.tsv").write_text("a\t2\nb\t3\nc\t4\nTotaal\t9\n")
    assert read_counts(tmp_path / "list.tsv", "utf-8", 2) == {"a": 2, "b": 3, "c": 4}


@pytest.mark.parametrize("row", ["huys\tmany", "huys\t-2", "huys\t2.5", "\t3", "x" * 101 + "\t3"])
def test_a_bad_row_is_named(tmp_path, row):
    (tmp_path / "list.tsv").write_text(f"token\tfrequency\nhuis\t2\n{row}\n")
    with pytest.raises(RespellError, match="line 3"):
        read_counts(tmp_path / "list.tsv", "utf-8", 2)
