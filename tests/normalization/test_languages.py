"""Text in another language than the model's stays. All passages are model-written."""

import io
import re
from xml.etree import ElementTree

import pytest
from safetensors.numpy import save_file

import respell
from respell.bundled import BUNDLED
from respell.commands.main import main
from respell.normalization.training.languages import own_languages
from respell.text.files import write_json
from respell.text.languages import LANGUAGES, foreign_spans
from respell.text.pairs import Pair, read_aligned
from respell.text.rules import Rules

OWN, NORMALIZED = "Ûnn-a rondaninn-a a s’è pösâ in sce-o teito", "Unna rondaniña a s’é pösâ in sciô teito"
FOREIGN = [
    "La mattina seguente tutti gli abitanti del paese scesero al porto per vedere la nave.",
    "Quibus rebus cognitis milites in castra reduxit et legatos ad regem misit.",
    "Le lendemain tous les habitants du village descendirent au port pour voir le navire.",
    "Am nächsten Morgen gingen alle Bewohner des Dorfes zum Hafen, um das Schiff zu sehen.",
]


@pytest.fixture
def normalize(monkeypatch, capsys):
    def run(text, *flags):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        main(["normalize", *map(str, flags)])
        return capsys.readouterr()

    return run


def test_foreign_sentences_stay_and_the_rest_of_their_line_is_normalized():
    model = respell.load()
    assert model.normalize(FOREIGN) == FOREIGN
    mixed = [f"{OWN}. {FOREIGN[0]} Sì.  {FOREIGN[1]} {OWN}"]
    assert model.normalize(mixed) == [mixed[0].replace(OWN, NORMALIZED)]
    assert model.analyze(mixed)[0].target == mixed[0].replace(OWN, NORMALIZED)


def test_numerals_and_initials_are_no_evidence():
    model = respell.load()
    model.normalize(["ûnn-a XIV. xvj. 12v. W. K. Th. XXVIII 1647th xij. w3"])
    assert not model.foreign_words


def test_the_command_says_how_much_it_left(normalize):
    left = normalize(FOREIGN[0])
    assert left.out == FOREIGN[0]
    assert "left 15 words in other languages" in left.err
    forced = normalize(FOREIGN[0], "--all-languages")
    assert forced.out != FOREIGN[0]
    assert not forced.err


@pytest.fixture
def more_ready_models(monkeypatch, tmp_path):
    """A French and a German one, which have a classifier and no network."""
    models = {"ligurian": BUNDLED}
    for name, line in {"french": FOREIGN[2], "german": FOREIGN[3]}.items():
        (language,) = own_languages([Pair(line, line)], [], [], respell.load().languages)[1:]
        models[name] = tmp_path / name
        settings = {"boundary": -0.5, "code": language.code, "neutral_lead": language.neutral_lead}
        write_json(models[name] / "config.json", {"languages": [settings]})
        save_file({"0": language.weights}, models[name] / LANGUAGES)
    monkeypatch.setattr("respell.text.ready_languages.ready_models", lambda: models)


OLD_FRENCH = "Il eſtoit vne fois vn Roy qui auoit trois filles, & ne ſçauoit à qui les donner."
OLD_GERMAN = "Es war ein König, der hatte drey Töchter vnd wuſte nicht, wem er ſie geben ſolte."


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (f"CHAPITRE I.\n\nVous eſtes bien sûr?\n\n{OLD_FRENCH}\n", "; --model french fits"),
        ("Vnd er ſprach zu jnen", "; --model german fits"),
        (f"{OLD_FRENCH}\n\n{OLD_GERMAN}\n", "(--model (french|german) (and )?){2}each fit"),
        (f"Cæsar.\n\n{FOREIGN[1]}\n", "no ready model fits that text, but `respell train data.corpus="),
    ],
)
def test_other_text_stays_whole_and_its_model_is_named(normalize, more_ready_models, text, advice):
    result = normalize(text)
    assert result.out == text
    assert re.search(advice, result.err)


def test_short_lines_of_the_models_language_are_normalized_among_foreign_ones(normalize):
    text = "\n\n".join([*FOREIGN, "Ûnn-a rondaninn-a", "ûnn-a"])
    assert normalize(text).out == "\n\n".join([*FOREIGN, "Unna rondaniña", "unna"])


def test_replacements_outrank_the_language():
    (line,) = respell.load(rules=Rules(replace={"nave": "barca"})).normalize(FOREIGN[:1])
    assert line == FOREIGN[0].replace("nave", "barca")


@pytest.mark.parametrize(
    ("document", "flags", "result"),
    [
        ('<p>ûnn-a <q xml:lang="fr">sûr, ûnn-a</q> ûnn-a</p>', [], "unna sûr, ûnn-a unna"),
        ('<text xml:lang="it"><p>ûnn-a</p> <p xml:lang="LIJ-IT">ûnn-a</p></text>', [], "ûnn-a unna"),
        ('<p xml:lang="x-zena">ûnn-a</p>', [], "ûnn-a"),
        ('<p xml:lang="x-zena">ûnn-a</p>', ["--language", "x-zena"], "unna"),
        ('<p xml:lang="fr">ûnn-a</p>', ["--all-languages"], "unna"),
        ('<p><s xml:lang="Ligurian">ûnn-a</s> <s xml:lang="French">bien sûr</s></p>', [], "unna bien sûr"),
        ('<p xml:lang="">ûnn-a</p>', [], "unna"),
        (f'<p xml:lang="roa">{OWN}. {OWN}</p>', [], f"{NORMALIZED}. {NORMALIZED}"),
    ],
)
def test_declared_languages(normalize, document, flags, result):
    output = normalize(document, "--format", "xml", *flags).out
    assert "".join(ElementTree.fromstring(output).itertext()) == result


def test_a_model_without_a_language_takes_that_of_the_document():
    model = respell.load()
    model.languages = []
    assert model.reads("it", "ûnn-a", is_main=True)
    assert not model.reads("la", "ûnn-a", is_main=False)


def test_a_language_that_nobody_knows_is_told_by_its_training_text(real_data):
    cipher = str.maketrans("aeioutnrslcm", "uoaeirstnmlc")
    files = [real_data / "ligurian" / "normalization" / f"piaggio.{side}" for side in ("raw", "norm")]
    pairs = [Pair(*(side.lower().translate(cipher) for side in pair[:2])) for pair in read_aligned(*files)]
    languages = own_languages(pairs[200:], pairs[100:200], [])
    assert all(foreign_spans(FOREIGN, languages))
    assert not any(foreign_spans([pair.source for pair in pairs[:100]], languages))


def test_fine_tuning_on_single_tokens_adds_their_language():
    tokens = [Pair(word, word) for word in FOREIGN[3].split()]
    assert foreign_spans(FOREIGN[3:], own_languages(tokens, [], [], respell.load().languages)) == [[]]


def test_fine_tuning_keeps_a_parents_language_and_adds_a_new_one():
    parent = respell.load().languages
    assert own_languages([Pair(OWN, NORMALIZED)], [], [], parent) == parent
    both = own_languages([Pair(FOREIGN[3], FOREIGN[3])], [], [], parent)
    assert [bool(spans) for spans in foreign_spans([OWN, FOREIGN[3], FOREIGN[1]], both)] == [
        False,
        False,
        True,
    ]


def test_the_model_in_use_is_not_advised(tmp_path, capsys):
    body = f'<p>{OLD_GERMAN} <foreign xml:lang="la">vnd er</foreign></p>'
    text = f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text>{body}</text></TEI>'
    (tmp_path / "old.xml").write_text(text, encoding="utf-8")
    main(["normalize", "--model", "german", f"{tmp_path}/old.xml", "-o", f"{tmp_path}/new.xml"])
    assert "left 2 words in other languages unchanged; no ready model" in capsys.readouterr().err
