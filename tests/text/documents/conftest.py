import io
import re

import pytest

import respell
from respell.commands.main import main
from respell.text.analysis import Alternative, Analysis, Word
from respell.text.documents.parts import Options
from respell.text.documents.rewrite import Job, normalize_documents
from respell.text.rules import Rules
from respell.text.spans import rebuild

SPELLINGS = {
    "vnd": "und",
    "Vnd": "Und",
    "Theil": "Teil",
    "seyn": "sein",
    "Geſchicht": "Geschichte",
    "Schleiffer": "Schleifer",
    "zu sammen": "zusammen",
    "soltu": "sollst du",
    "etc": "<&c>",
    "zwey": "zwei, drei",
    "ſo": "ṡo",
    "DIeſes": "DIeses",
}


class Dictionary:
    """A normalizer that looks up whole words. It is unsure of `seyn`."""

    name = "dictionary"
    only_languages = ()

    def __init__(self, spellings=SPELLINGS, rules=None):
        self.spellings, self.rules = spellings, rules or Rules()
        self.known = re.compile(r"\b(?:" + "|".join([*spellings, "(?!)"]) + r")\b")
        self.words = re.compile(r"(?:zu sammen|\S)+" if spellings else r"\S+")
        self.batches = []

    def analyze(self, lines):
        self.batches.append(list(lines))
        return [self.rules.apply(self._line(line)) for line in lines]

    def normalize(self, lines):
        return [analysis.target for analysis in self.analyze(lines)]

    def _line(self, line) -> Analysis:
        words = []
        for match in self.words.finditer(line):
            doubt = (0.6, (Alternative("seien", 0.3),)) if match[0] == "seyn" else (0.99, ())
            target = self.known.sub(lambda word: self.spellings[word[0]], match[0])
            words.append((Word(match.span(), (0, 0), *doubt), target))
        return rebuild(line, words)


@pytest.fixture(scope="session")
def dictionary():
    return Dictionary


@pytest.fixture(scope="session")
def convert():
    """Normalize a document that is given as text or bytes, and return the same kind."""

    def convert(document, format, model=None, **options):
        data = document if isinstance(document, bytes) else document.encode()
        result = io.BytesIO()
        normalize_documents(
            model or Dictionary(), [Job(io.BytesIO(data), result)], Options(format, **options)
        )
        return result.getvalue() if isinstance(document, bytes) else result.getvalue().decode()

    return convert


@pytest.fixture
def normalize(monkeypatch, tmp_path, capsysbinary):
    """Run the command in an empty folder, with the dictionary as its model, and return what it prints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(respell, "load", lambda path, rules, *_: Dictionary(rules=rules))

    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        main(["normalize", *map(str, arguments)])
        return capsysbinary.readouterr().out.decode()

    return run
