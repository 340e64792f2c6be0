import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.errors import RespellError
from respell.text.tables import write_table
from respell.variants.labels.scheme import LABELS, ordered
from respell.variants.labels.sheet_format import read_sheet
from respell.variants.labels.sheets import Sheets
from respell.variants.labels.store import LabelStore

HEADER = ("word 1", "word 2", "label")


WORDS = st.sampled_from(["nan", "NA", "true", "'t", "=som", "-en", '"', "a,b", "a;b", "gu\u0366t", "1e3"])


@given(
    st.dictionaries(st.builds(ordered, WORDS, WORDS), st.sampled_from(list(LABELS)), max_size=5),
    st.sampled_from(["csv", "tsv", "xlsx"]),
)
def test_labels_come_back_from_a_sheet(tmp_path_factory, labels, suffix):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{suffix}"
    write_table(path, HEADER, [(*pair, label) for pair, label in labels.items()])
    assert read_sheet(path, (), "utf-8").labels == {
        pair: label for pair, label in labels.items() if pair[0] != pair[1]
    }


def test_the_tutorials_sheet_is_read(tmp_path):
    path = tmp_path / "sheet.csv"
    path.write_text(
        "token;frequency;nearest neighbor;distance;label;same\n"
        "heeft;15081;heeft;0;S;1\nvoor;5030;vóór;0;d;0\nla;1844;là;0;;0\nTRUE;3;trve;0,1;ORT;0\n"
    )
    assert read_sheet(path, {"true"}, "utf-8").labels == {("voor", "vóór"): "D", ("true", "trve"): "ORT"}


def test_a_sheet_that_contradicts_itself_names_both_lines(tmp_path):
    write_table(tmp_path / "sheet.csv", HEADER, [("a", "b", "ORT"), ("b", "a", "SEM")])
    with pytest.raises(RespellError, match=r"line 3: .* SEM here, but ORT on line 2"):
        read_sheet(tmp_path / "sheet.csv", (), "utf-8")


def test_an_old_sheet_does_not_overrule_a_later_answer_but_an_edit_does(tmp_path):
    store = LabelStore(tmp_path)
    sheets = Sheets(tmp_path, store, (), "utf-8")
    store.add({("a", "b"): "ORT"}, "review")
    sheets.export("csv")
    store.add({("a", "b"): "SEM"}, "review")
    sheets.take_own()
    assert store.current() == {("a", "b"): "SEM"}
    write_table(tmp_path / "labels.csv", HEADER, [("a", "b", "D")])
    sheets.take_own()
    assert store.current() == {("a", "b"): "D"}
    store.undo()
    sheets.take_own()
    assert store.current() == {("a", "b"): "SEM"}


def test_a_sheet_saved_during_a_run_is_read_before_it_is_replaced(tmp_path):
    store = LabelStore(tmp_path)
    write_table(tmp_path / "to_label.csv", HEADER, [("a", "b", "ORT")])
    Sheets(tmp_path, store, (), "utf-8").write("to_label.csv", [("c", "d", "", 0.5, 2, 2)])
    assert store.current() == {("a", "b"): "ORT"}


def test_a_sheet_that_stayed_open_over_a_run_does_not_overrule_a_later_answer(tmp_path):
    store = LabelStore(tmp_path)
    sheets = Sheets(tmp_path, store, (), "utf-8")
    write_table(tmp_path / "to_label.csv", HEADER, [("a", "b", "ORT"), ("c", "d", "")])
    sheets.write("to_label.csv", [("c", "d", "", 0.5, 2, 2)])
    store.add({("a", "b"): "SEM"}, "review")
    write_table(tmp_path / "to_label.csv", HEADER, [("a", "b", "ORT"), ("c", "d", "D")])
    sheets.take_own()
    assert store.current() == {("a", "b"): "SEM", ("c", "d"): "D"}


def test_only_the_edits_count_in_a_sheet_saved_in_another_format(tmp_path):
    store = LabelStore(tmp_path)
    sheets = Sheets(tmp_path, store, (), "utf-8")
    store.add({("a", "b"): "ORT", ("c", "d"): "ORT"}, "review")
    sheets.export("csv")
    store.add({("a", "b"): "SEM"}, "review")
    write_table(tmp_path / "labels.xlsx", HEADER, [("a", "b", "ORT"), ("c", "d", "D")])
    for _ in range(2):
        sheets.take_own()
        sheets.export("csv")
        assert store.current() == {("a", "b"): "SEM", ("c", "d"): "D"}


def test_a_sheet_that_cannot_be_read_says_how_to_save_it(tmp_path, caplog):
    sheets = Sheets(tmp_path, LabelStore(tmp_path), (), "cp1252")
    (tmp_path / "to_label.ods").touch()
    sheets.take_own()
    assert "to_label.ods is not read" in caplog.text
    (tmp_path / "to_label.csv").write_text("word 1,word 2,label\nvoor,vóór,D\n", "cp1252")
    with pytest.raises(RespellError, match="save it as CSV UTF-8"):
        sheets.take_own()


@pytest.fixture
def sheets(tmp_path):
    return Sheets(tmp_path, LabelStore(tmp_path), (), "utf-8")


def edit(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


@pytest.mark.parametrize("name", ["to_label.csv", "given.csv"])
def test_a_sheet_that_is_read_late_takes_its_place_before_later_answers(sheets, tmp_path, name):
    write_table(tmp_path / name, HEADER, [("a", "b", "ORT"), ("c", "d", "D")])
    later = sheets.store.add({("a", "b"): "SEM"}, "review")
    sheets.take(tmp_path / name)
    assert sheets.store.current() == {("a", "b"): "SEM", ("c", "d"): "D"}
    assert sheets.store.undo().id == later
    assert sheets.store.current()["a", "b"] == "ORT"


def test_a_stale_copy_overrules_nothing_but_an_edit_back_does(sheets, tmp_path, caplog):
    path, store = tmp_path / "labels.csv", sheets.store
    store.add({("a", "b"): "ORT", ("c", "d"): "UNC"}, "review")
    sheets.export("csv")
    stale = path.read_bytes()
    store.add({("a", "b"): "SEM"}, "review")
    for edited in ("UNC", "FR", "FR"):
        sheets.export("csv")
        path.write_bytes(stale.replace(b"UNC", edited.encode()))
        sheets.export("csv")
        assert (
            store.current() == read_sheet(path, (), "utf-8").labels == {("a", "b"): "SEM", ("c", "d"): edited}
        )
    assert "gave way to later decisions, as on a and b" in caplog.text
    for old, new in (("SEM", "ORT"), ("ORT", "SEM")):
        edit(path, old, new)
        sheets.export("csv")
        assert store.current()["a", "b"] == new
    assert not sheets.notes.current()


def test_a_pair_that_is_asked_again_can_get_the_same_answer(sheets, tmp_path):
    for _ in range(2):
        sheets.write("to_label.csv", [("a", "b", "", 0.5, 2, 2, "")])
        edit(tmp_path / "to_label.csv", "a,b,", "a,b,ORT")
        sheets.take_own()
    assert [entry.label for entry in sheets.store.history("a", "b")] == ["ORT", "ORT"]
