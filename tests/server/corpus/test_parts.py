"""Every row is read, or the line at fault is named, however a file is cut into parts."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietpick.shared.errors import UserError
from tests.server.corpus.reading import read, rows
from tests.support import write

SIZES = pytest.mark.parametrize("part_bytes", [2**23, 23])
NOTES = ["fine", '"good', "so-so", 'poor"', '12"', "fine"]
READ = [(f"i{number}", 4, 0) for number in range(len(NOTES))]


def noted(notes, gap):
    lines = [f"ann|i{number}|4|{note}\n" for number, note in enumerate(notes)]
    return write("r.txt", "".join(["user|item|rating|note\n", *lines]).replace("|", gap))


@SIZES
def test_stray_quotation_marks_between_tabs_lose_no_row(part_bytes):
    assert rows(noted(NOTES, "\t"), part_bytes=part_bytes) == READ


@SIZES
def test_stray_quotation_marks_between_commas_are_read_or_named(part_bytes):
    assert rows(noted(['12"', '"a, b"', '7"'] * 2, ","), part_bytes=part_bytes) == READ
    for notes in (NOTES, NOTES[:3]):
        with pytest.raises(UserError, match="line 3: a quotation mark"):
            read(noted(notes, ","), part_bytes=part_bytes)


@given(
    st.lists(st.text('a é,;"\n', max_size=6), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.integers(16, 200),
)
def test_whatever_a_csv_writer_writes_is_read(notes, gap, quoting, part_bytes):
    text = io.StringIO()
    body = [[note, "ann", f"i{number}", 4] for number, note in enumerate(notes)]
    writer = csv.writer(text, delimiter=gap, quoting=quoting)
    writer.writerows([["note", "user", "item", "rating"], *body])
    found = rows(write("r.csv", text.getvalue()), part_bytes=part_bytes)
    assert found == [(f"i{number}", 4, 0) for number in range(len(notes))]


@SIZES
def test_a_line_number_counts_the_lines_within_cells(part_bytes):
    text = 'user,item,rating,note\nann,A,4,"a\nb\nc"\n\nann,B,4,\nann,C,four,\n'
    with pytest.raises(UserError, match="line 7: 'four' in rating"):
        read(write("r.csv", text), part_bytes=part_bytes)


@pytest.mark.parametrize("first", ["", "ann\n", "ann,Z,,,,,\n"])
def test_the_first_row_does_not_set_the_width(first):
    text = f"user,item,rating,time\n{first}ann,A,4,1400000000\n"
    assert rows(write("r.csv", text)) == [("A", 4, 1400000000)]
    with pytest.raises(UserError, match="more cells"):
        read(write("r.csv", text + "ann,B,4,1400000000,5\n"))


@pytest.mark.parametrize("rating", ["4x", "4 5", "0x4", "1_0", "4.5.1", "-", "1e99", "nan"])
def test_only_a_whole_cell_is_a_number(rating):
    with pytest.raises(UserError, match=f"line 3: '{rating}'"):
        read(write("r.csv", f"user,item,rating\nann,A,4\nann,B,{rating}\n"))


def test_a_latin_1_byte_far_down_is_named():
    text = b"user,item,rating\n" + b"ann,A,4\n" * 10_000 + b"bob,Mar\xe9e,4\n"
    with pytest.raises(UserError, match="line 10002 is not in UTF-8"):
        read(write("r.csv", text), part_bytes=2**14)


ROW = '{"reviewerID": "a", "asin": "%s", "overall": 4.0, "unixReviewTime": 1400000000}\n'


@SIZES
def test_json_lines(part_bytes):
    text = ROW % "A" + "\n" + '{"asin": 7, "overall": "2", "reviewerID": 1}\n{"asin": "C"}\n'
    found = rows(write("r.jsonl", text), protected=True, part_bytes=part_bytes)
    assert found == [("7", 2, 0), ("A", 4, 1400000000)]


@pytest.mark.parametrize("bad", ['{"asin": "B", "over', "[1]", ROW.replace("4.0", "[4]")])
@pytest.mark.parametrize("before", [1, 1000])
def test_a_bad_json_line_is_named(bad, before):
    with pytest.raises(UserError, match=f"line {before + 1}\\b"):
        read(write("r.jsonl", ROW % "A" * before + bad))
