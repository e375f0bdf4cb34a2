import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietpick.shared.text import tables


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("4,5", 4.5),
        (" -.5 ", -0.5),
        ("4e0", 4),
        ("nan", None),
        ("inf", None),
        ("1_0", None),
        ("", None),
    ],
)
def test_numbers(text, number):
    assert tables.parse_number(text) == number


# A cell with both tabs and line breaks cannot be told from rows between stray quotation marks.
CELLS = st.text(st.sampled_from("ab éü–,;|\t\"'\n=1"), max_size=8).map(str.strip)  # noqa: RUF001
CELLS = CELLS.filter(lambda cell: not {"\t", "\n"} <= set(cell))


@given(
    st.lists(st.tuples(CELLS, CELLS), max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_table_reads_back(rows, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["My list"], [], ["Title", "Rating"], *rows])
    decoded = tables.decode(text.getvalue().encode(encoding), "table")
    layout = tables.find_header(decoded, lambda names: len({"title", "rating"} & set(names)))
    assert [tuple(cells) for _, cells in tables.read_rows(decoded, layout, "table")] == [
        row for row in rows if any(row)
    ]


def rows(text):
    layout = tables.find_header(text, lambda names: len({"title", "rating"} & set(names)))
    return [cells for _, cells in tables.read_rows(text, layout, "table")]


STRAY = 'title,rating,note\nA,1,"good\nB,2,fair\nC,3,poor"\n'


def test_stray_quotation_marks_between_tabs_are_text():
    assert rows(STRAY.replace(",", "\t")) == [
        ["A", "1", '"good'],
        ["B", "2", "fair"],
        ["C", "3", 'poor"'],
    ]
    assert rows('title\trating\n"Al" Live\t4\n12"\t3\n') == [['"Al" Live', "4"], ['12"', "3"]]


def test_stray_quotation_marks_between_commas_swallow_no_rows():
    with pytest.raises(tables.StrayQuote, match="table, line 2"):
        rows(STRAY)


@pytest.mark.parametrize("separator", ",\t")
def test_a_quoted_cell_may_have_several_lines(separator):
    text = 'title|rating|note\nA|1|"good\nreally, truly, good"\n'.replace("|", separator)
    assert rows(text) == [["A", "1", "good\nreally, truly, good"]]


def test_a_layout_keeps_the_spelling_of_its_header():
    layout = tables.find_header("Patron_ID;item_id:token;\n", lambda names: "itemid" in names)
    assert layout.names == ("patronid", "itemid", "")
    assert [layout.spelled(0), layout.spelled(2)] == ["Patron_ID", "column 3"]
