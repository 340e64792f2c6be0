import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.text.grids import read_grid
from respell.text.tables import write_table
from respell.variants.labels.scheme import ordered
from respell.variants.labels.sheet_format import read_sheet
from respell.variants.labels.sheets import Sheets
from respell.variants.labels.store import LabelStore

HEADER = ("word 1", "word 2", "label")


def notes_in(path):
    return {cell: text for cell, text in read_sheet(path, (), "utf-8").notes.items() if text}


@pytest.fixture
def sheets(tmp_path):
    return Sheets(tmp_path, LabelStore(tmp_path), (), "utf-8")


@pytest.mark.parametrize(
    "name", ["to_label.csv", "review_queue.xlsx", "bootstrap_annotations_from_encoder.csv"]
)
def test_notes_stay_with_their_pairs(demo, name):
    path = demo.path / name
    again = f"sheets={path.suffix[1:]}"
    demo.run(again)
    header, *rows = read_grid(path, "utf-8", lambda rows: "label" in rows[0]).rows
    second = header.index("nearest neighbor") if "token" in header else 1
    labelled, waiting = (ordered(row[0], row[second]) for row in (rows[0], rows[2]))
    rows[0][header.index("label")] = "SKIP"
    rows[0] += ["see f. 2r"]
    rows[2] += ["ask, later", "=sure?"]
    write_table(path, [*header, "Remark", ""], rows)
    expected = {(waiting, "Remark"): "ask, later", (waiting, "note"): "=sure?"}

    demo.run().run("neighbours.by_edits=14")
    assert notes_in(path).items() >= expected.items()
    everything = demo.path / f"labels{path.suffix}"
    assert notes_in(everything) == expected | {(labelled, "Remark"): "see f. 2r"}
    assert read_sheet(everything, (), "utf-8").labels == {labelled: "SKIP"}


@given(
    st.lists(st.text("a1 ,;\t\n\"'=é", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=3),
    st.sampled_from(["csv", "tsv", "xlsx"]),
)
def test_any_note_outlasts_rewriting(tmp_path_factory, texts, suffix):
    folder = tmp_path_factory.mktemp("notes")
    sheets = Sheets(folder, LabelStore(folder), (), "utf-8")
    notes = {(("a", f"b{at}"), "why"): text for at, text in enumerate(texts)}
    sheets.notes.take_sheet("given", notes)
    sheets.export(suffix)
    sheets.export(suffix)
    assert notes_in(folder / f"labels.{suffix}") == sheets.notes.current() == notes


def test_notes_past_the_header_over_a_figure_or_under_a_taken_name_are_kept(sheets, tmp_path):
    (tmp_path / "to_label.csv").write_text(
        "word 1,word 2,label,probability,frequency\na,b,,too low,7,typed on\nc,d,,0.5,\n,,,,,end of day one\n"
    )
    sheets.write("to_label.csv", [])
    sheets.export("csv")
    assert notes_in(tmp_path / "labels.csv") == {
        (("a", "b"), "probability (note)"): "too low",
        (("a", "b"), "frequency (note)"): "7",
        (("a", "b"), "note"): "typed on",
        (("", ""), "note"): "end of day one",
    }


def test_a_note_can_be_changed_and_withdrawn_and_an_old_sheet_does_not_bring_it_back(sheets, tmp_path):
    def save(name, text):
        write_table(tmp_path / name, (*HEADER, "why"), [("b", "a", "", text)])
        sheets.take_own()
        sheets.export("csv")
        return list(notes_in(tmp_path / "labels.csv").values())

    assert save("to_label.csv", "first") == ["first"]
    assert save("labels.csv", "second") == save("to_label.csv", "first") == ["second"]
    assert save("review_queue.csv", "other") == ["second | other"]
    assert save("labels.csv", "") == save("to_label.csv", "first") == []
    assert save("labels.csv", "second | other") == ["second | other"]
