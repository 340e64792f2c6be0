import json
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.commands.main import main
from respell.reports.lines import differences
from respell.text.folding import nfc

MARKUP = "<script>alert(1)</script>"


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """Evaluations of 40 lines of 50 characters: one with 2 errors, one with 30, and one on other lines."""
    folder = tmp_path_factory.mktemp("scored")
    references = [f"{number:02} {MARKUP} ".ljust(50, "a") for number in range(40)]
    for name, wrong, lines in [("good", 2, references), ("=bad|", 30, references), ("other", 0, ["x y"])]:
        (folder / "references.txt").write_text("\n".join(lines))
        (folder / "predictions.txt").write_text(
            "\n".join([line[:-1] + "b" for line in lines[:wrong]] + lines[wrong:])
        )
        files = (f"{key}={folder / key}.txt" for key in ("predictions", "references"))
        main(["evaluate", *files, f"out={folder / name}"])
    return folder


def test_two_runs_are_compared_line_by_line(scored, capsys):
    main(["report", str(scored), "--compare", "=bad|", str(scored / "good")])
    output = capsys.readouterr().out
    assert "B is better at the 5% level (p < 0.0001, paired t-test on 40 test lines)" in output
    assert "A minus B is +1.40" in output
    assert "| A | =bad\\| | 1.50 | 0 |" in output
    assert "| B | good | 0.10 | 28 |" in output
    main(["report", str(scored), "--compare", "good", "good"])
    assert "Neither is shown to be better at the 5% level (p = 1," in capsys.readouterr().out


def test_a_report_replaces_an_earlier_one_and_nothing_else(scored, tmp_path):
    main(["report", str(scored), "--out", str(tmp_path), "--compare", "good", "=bad|"])
    assert (tmp_path / "comparison.csv").exists()
    (tmp_path / "figure2.png").write_text("mine")
    main(["report", str(scored / "good"), "--out", str(tmp_path)])
    assert not (tmp_path / "comparison.csv").exists()
    assert (tmp_path / "figure2.png").read_text() == "mine"


@pytest.mark.parametrize("name", ["report.html", "tables.md", "runs.csv"])
def test_a_report_writes_over_no_file_of_the_users(scored, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(SystemExit, match=f"{name} is in the way"):
        main(["report", str(scored), "--out", str(tmp_path)])
    assert [path.read_text() for path in tmp_path.glob("[!.]*")] == ["mine"]


def test_users_text_stays_text(scored):
    main(["report", str(scored), "--compare", "good", "=bad|"])
    page = Elements((scored / "report" / "report.html").read_text())
    assert MARKUP in page.text
    assert "script" not in page.tags
    assert "<del>b</del><ins>a</ins>" in (scored / "report" / "report.html").read_text()
    assert "\n'=bad|," in (scored / "report" / "runs.csv").read_text()


def test_any_sweep_gets_a_row_per_setting_and_a_page_that_needs_no_other_file(quick, tmp_path, capsys):
    main(["train", "-m", *quick, "model.network.dropout=0.1,0.2", f"out={tmp_path}"])
    code = "import sys; from respell.commands.main import main; main(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, "report", tmp_path, "--metric", "wer"], check=True)
    page = Elements((tmp_path / "report" / "report.html").read_text())
    for text in (
        "tagger (dropout=0.1)",
        "tagger (dropout=0.2)",
        "Test WER",
        "paired",
        "Commonest confusions",
    ):
        assert text in page.text
    assert "img" in page.tags
    assert all(link.startswith(("#", "data:image/svg+xml")) for link in page.links)


def test_a_sweep_of_evaluations_is_reported(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in {"gold": "ab\ncd\n", "near": "ab\ncx\n", "far": "xx\ncx\n"}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(SystemExit, match="1 failed"):
        main(["evaluate", "-m", "predictions=near,far,lost", "references=gold", "out=sweep"])
    main(["report", "sweep"])
    rows = "| far | 1 | 0 | 0 | 75.00 |  |\n| lost | 0 | 1 | 0 |  |  |\n| near | 1 | 0 | 0 | 25.00 |  |"
    assert rows in capsys.readouterr().out


def test_a_sweep_of_clusterings_is_reported(tmp_path, capsys, finished):
    words = [
        "huis",
        "huys",
        "huijs",
        "wijf",
        "wyf",
        "kerk",
        "kerck",
        "merk",
        "land",
        "landt",
        "hand",
        "handt",
    ]
    groups = (f"{word}\t5\t{group}\n" for word, group in zip(words, "aaabbccdeeff", strict=True))
    (gold := tmp_path / "gold.tsv").write_text("".join(groups))
    out, swept = tmp_path / "sweep", ["clusters.first_threshold=0.05,0.9", "seed=0,1"]
    main(["cluster", "-m", f"wordlist={gold}", f"oracle={gold}", *swept, f"out={out}"])
    main(["report", str(out), "--compare", "first_threshold=0.05", "first_threshold=0.9"])
    mean = sum(finished(out)[f"first_threshold=0.05,seed={seed}"]["pair_f1"] for seed in (0, 1)) / 2
    output = capsys.readouterr().out
    assert f"| 0.05 | 2 | 0 | 0 | {round(mean, 4):.3f} |" in output
    assert "paired t-test on 2 seeds)" in output
    assert (out / "report" / "cluster-by-clusters.first_threshold.png").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{0}/missing"], "no such folder"),
        (["{0}/good/test"], "no run of"),
        (["{0}", "--compare", "good", "best"], "best is not one of the runs"),
        (["{0}", "--compare", "good", "other"], "no test predictions in common"),
    ],
)
def test_mistakes_get_one_line(scored, arguments, message):
    with pytest.raises(SystemExit, match=message):
        main(["report", *(argument.format(scored) for argument in arguments)])


def test_a_run_from_a_newer_version_is_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(SystemExit, match="newer respell"):
        main(["report", str(tmp_path)])


@given(st.text(), st.text())
def test_differences_spell_both_lines(prediction, reference):
    pieces = differences(prediction, reference)
    assert "".join(same + wrong for same, wrong, _ in pieces) == nfc(prediction)
    assert "".join(same + missing for same, _, missing in pieces) == nfc(reference)
