"""Reading numbers, dates, ids, titles and tables."""

import csv
import io
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietpick.shared.text import identifiers, tables
from quietpick.shared.text.dates import DateError, DateOrder, parse_dates
from quietpick.shared.titles import spelling


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d.%m.%Y",
        "%d/%m/%y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%a %b %d 00:00:00 %Y",
        "%Y%m%d",
        "%Y-%m-%dT02:00:00+02:00",
    ],
)
@given(day=st.dates(date(1971, 1, 1), date(2060, 1, 1)))
def test_dates_in_any_usual_spelling(form, day):
    text = day.strftime(form)
    assert parse_dates([text], DateOrder.DAY_FIRST) == {
        text: datetime(*day.timetuple()[:3], tzinfo=UTC).timestamp()
    }


def test_a_column_settles_whether_the_day_comes_first():
    assert parse_dates(["1/2/1970", "1/13/1970"])["1/2/1970"] == 86400
    assert parse_dates(["1/2/1970", "13/1/1970"])["1/2/1970"] == 31 * 86400
    for column in (["1/2/1970"], ["13/1/1970", "1/13/1970"], ["yesterday"]):
        with pytest.raises(DateError):
            parse_dates(column)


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


def test_outside_ids_have_one_form():
    assert {
        identifiers.number_id(t)
        for t in ("tt0012345", "12345.0", "https://example.org/title/tt0012345/")
    } == {"12345"}
    assert {identifiers.isbn(t) for t in ('="0306406152"', "306406152", "978-0-306-40615-7")} == {
        "9780306406157"
    }
    assert {identifiers.isbn(t) for t in ('=""', "9.78030640616e+12", "0306406153")} == {""}


@pytest.mark.parametrize(
    ("listed", "shown"),
    [
        ("Matrix, The", "The Matrix"),
        ("Avventura, L' (Adventure, The)", "L'Avventura"),
        ("Good, the Bad and the Ugly, The", "The Good, the Bad and the Ugly"),
        ("(500) Days of Summer", "(500) Days of Summer"),
        ("I, Robot", "I, Robot"),
        ("Die, Mommie, Die", "Die, Mommie, Die"),
    ],
)
def test_titles_are_shown_as_people_write_them(listed, shown):
    assert spelling.split_aliases(listed)[0] == shown


CELLS = st.text(st.sampled_from("ab éü–,;|\t\"'\n=1"), max_size=8).map(str.strip)  # noqa: RUF001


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
