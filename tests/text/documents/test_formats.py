import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.errors import RespellError

TEXT = st.lists(
    st.sampled_from([*" ,;\t\r\n\"'#\\|\ufeff\u2028\x85_", "vnd", "zwey"]) | st.text(max_size=3)
).map("".join)
CELL = TEXT.map(lambda text: "".join(c for c in text if c not in "\t\r\n"))
ENDS = st.sampled_from(["\n", "\r\n"])


def conllu(*rows):
    return "".join("\t".join([index, form, *"_______", misc]) + "\n" for index, form, misc in rows)


@given(TEXT, st.sampled_from(["text", "tokens"]))
def test_identity_on_lines(convert, dictionary, document, format):
    assert convert(document, format, dictionary({})) == document


@given(st.lists(st.lists(st.tuples(CELL, st.sampled_from(["_", "SpaceAfter=No", "Norm=x"])))), ENDS)
def test_identity_on_conllu(convert, dictionary, sentences, end):
    blocks = [conllu(*((str(n), *token) for n, token in enumerate(tokens, 1))) for tokens in sentences]
    document = "".join(f"# text = vnd\n{block}\n" for block in blocks).replace("\n", end)
    assert convert(document, "conllu", dictionary({})) == document


@given(
    st.lists(st.tuples(TEXT, TEXT)),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_a_table_changes_in_one_column_only(convert, dictionary, rows, separator, quoting):
    # A cell with both a separator and a line break can be the very image of two rows with stray marks.
    rows = [[cell.replace(separator, "") if {*cell} & {*"\r\n"} else cell for cell in row] for row in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([("note", "text"), *rows])
    assert convert(file.getvalue(), "csv", dictionary({})) == file.getvalue()
    result = csv.reader(io.StringIO(convert(file.getvalue(), "csv"), newline=""), delimiter=separator)
    assert list(result)[1:] == [[note, *dictionary().normalize([text])] for note, text in rows]


@given(st.lists(st.tuples(TEXT, TEXT | st.none() | st.lists(CELL, max_size=3))), st.booleans(), ENDS)
def test_identity_on_json_lines(convert, dictionary, rows, escaped, end):
    document = "".join(json.dumps({"a": {"text": a}, "text": b}, ensure_ascii=escaped) + end for a, b in rows)
    assert convert(document, "jsonl", dictionary({})) == document


def test_line_ends_and_the_byte_order_mark_stay(convert):
    assert convert("\ufeffvnd\r\n\n\tvnd  \rvnd", "text") == "\ufeffund\r\n\n\tund  \rund"


def test_a_book_on_one_line_is_normalized_in_batches(convert, dictionary):
    model, line = dictionary(), ("vnd " + "o" * 95 + " ") * 4000
    assert convert(line, "text", model) == line.replace("vnd", "und")
    assert len(model.batches) > 1


def test_tokens_keep_their_lines_through_splits_and_joins(convert, dictionary):
    model = dictionary()
    document = "# vnd\n<s>\nzu\tAPPR\nsammen\tADV\nsoltu\n.\n</s>\n\nzu\n\nsammen\n"
    expected = "# vnd\n<s>\nzusammen\tAPPR\n_\tADV\nsollst du\n.\n</s>\n\nzu\n\nsammen\n"
    assert convert(document, "tokens", model) == expected
    assert model.batches == [["zu sammen soltu .", "zu", "sammen"]]
    assert convert("vnd\nso\n", "tokens", into="norm") == "vnd\tund\nso\tso\n"


def test_conllu_gets_normal_forms_in_misc(convert, dictionary):
    rows = [
        ("1-2", "soltu", "_", "Norm=sollst du"),
        ("1", "vnd", "_", "_"),
        ("2", "vnd", "_", "_"),
        ("3", "zu", "_", "Norm=zusammen"),
        ("4", "sammen", "_", "Norm=_"),
        ("4.1", "vnd", "_", "_"),
        ("5", "vnd", "Norm=unt", "Norm=unt"),
        ("6", "Geſchicht", "SpaceAfter=No", "SpaceAfter=No|Norm=Geschichte"),
        ("7", ".", "_", "_"),
    ]
    model = dictionary()
    result = convert("# text = vnd\n" + conllu(*(row[:3] for row in rows)), "conllu", model)
    assert result == "# text = vnd\n" + conllu(*((*row[:2], row[3]) for row in rows))
    assert model.batches == [["soltu zu sammen vnd Geſchicht."]]


@pytest.mark.parametrize(
    ("before", "after", "options"),
    [
        (
            'Title\n\nid; Text \r\nvnd;"vnd"\r\n;\r\n2;vnd',
            'Title\n\nid; Text \r\nvnd;"und"\r\n;\r\n2;und',
            {},
        ),
        ('id,text\n1,"vnd\nso, vnd"\n', 'id,text\n1,"und\nso, und"\n', {}),
        ('id,text\n1,"\n2,vnd\n3,"\n', 'id,text\n1,"\n2,und\n3,"\n', {}),
        ("id,text\n1,zwey\n", 'id,text\n1,"zwei, drei"\n', {}),
        ('id\ttext\n1\t"vnd\n2\t"\n3\tvnd"\n', 'id\ttext\n1\t"und\n2\t"\n3\tund"\n', {}),
        ("a,b\nvnd,vnd\nvnd\n", "a,b,new\nvnd,vnd,und\nvnd,,und\n", {"column": "a", "into": "new"}),
        ("vnd\tvnd\n", "vnd\tund\n", {"column": "2"}),
        ("text\nvnd, vnd\nso, vnd\n", "text\nund, und\nso, und\n", {}),
    ],
)
def test_columns(convert, before, after, options):
    assert convert(before, "csv", **options) == after


def test_json_lines_keep_their_spelling(convert):
    frame = '{{"n":1.50, "m": {{"text": "vnd"}},"text" : {} }}\n\n{{"n": 2}}\n'
    assert convert(frame.format('"vnd é"'), "jsonl") == frame.format('"und é"')
    assert convert(frame.format('"vnd \\u00e9"'), "jsonl") == frame.format('"und \\u00e9"')
    assert convert(frame.format('["zu","sammen"]'), "jsonl") == frame.format('["zusammen", "_"]')
    assert convert(frame.format('"vnd"'), "jsonl", into="new") == frame.format('"vnd", "new": "und"')


@pytest.mark.parametrize(
    ("document", "format", "message"),
    [
        ("a,b\n1,2\n", "csv", "no header row names 'text'; found 'a', 'b'"),
        ("id,text\n1,a\n2,a,b\n3,c\n", "csv", "line 3: 3 cells in a table of 2 columns"),
        ('{"body": "vnd"}\n', "jsonl", "no field 'text'; found 'body'"),
        ('{"text": "vnd"}\n{"text"\n', "jsonl", "line 2: not JSON"),
        ("# c\n1 vnd _ _\n", "conllu", "line 2: CoNLL-U needs ten cells"),
    ],
)
def test_bad_documents_name_the_cause(convert, document, format, message):
    with pytest.raises(RespellError, match=message):
        convert(document, format)
