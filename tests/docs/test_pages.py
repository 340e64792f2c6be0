import re
import runpy
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pyromark
import pytest

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


@cache
def rendered(page):
    return pyromark.html(page.read_text(encoding="utf-8"), options=pyromark.Options.ENABLE_TABLES)


def anchors(page):
    """As GitHub names them."""
    titles = re.findall(r"<h\d>(.*?)</h\d>", rendered(page))
    names = Counter(re.sub(r"<.*?>|&\w+;|[^\w -]", "", title).lower().replace(" ", "-") for title in titles)
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def resolves(link, page):
    target = page.parent / unquote(link.path) if link.path else page
    return target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    links = map(urlsplit, re.findall(r'<(?:a href|img src)="(.*?)"', rendered(page)))
    assert [link.geturl() for link in links if not link.scheme and not resolves(link, page)] == []


def test_the_architecture_page_names_modules_that_exist():
    text = (DOCS / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r'[`"]([\w/]+(?:/|\.py))[`:]', text)
    assert {"review/", "normalization/lines.py"} <= set(paths)
    assert [path for path in paths if not (ROOT / "src" / "respell" / path).exists()] == []


def test_the_api_page_is_current():
    page = runpy.run_path(str(DOCS / "make_api.py"))["page"]()
    assert (DOCS / "api.md").read_text(encoding="utf-8") == page, "run `make docs`"
