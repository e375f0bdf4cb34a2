"""Zips, folders, workbooks, JSON and XML, and the limits on each."""

import gzip
import io

import openpyxl
import pytest

from quietpick.client.formats import Choices, Upload, read_files
from quietpick.client.formats.documents import archives, workbooks
from tests.client.formats.reading import read, refusal, said, zipped

HEADER = "Date,Name,Year,Letterboxd URI"
LETTERBOXD = {
    "ratings.csv": f"{HEADER},Rating\n2024-01-01,Tide,1999,u,4.5\n",
    "diary.csv": f"{HEADER},Rating,Rewatch,Watched Date\n"
    "2025-01-01,Tide,1999,u,2,,2025-01-01\n2025-01-01,Reef,2001,u,3,,2025-01-01\n",
    "profile.csv": "Username\njo\n",
    "deleted/diary.csv": f"{HEADER},Rating\n2024-01-01,Quay,1942,u,1\n",
}


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("packed", [True, False])
def test_a_zip_or_folder_names_what_was_not_read(packed, tmp_path):
    folder = tmp_path / "export"
    (folder / "deleted").mkdir(parents=True)
    for name, text in LETTERBOXD.items():
        (folder / name).write_text(text)
    source = Upload("export.zip", zipped(LETTERBOXD)) if packed else folder
    diary, ratings = read_files([source], Choices())
    assert (said(diary), said(ratings)) == ({"Reef (2001)": "3/5"}, {"Tide (1999)": "4.5/5"})
    assert diary.files_passed_over == ["deleted/diary.csv", "profile.csv"]
    assert "standing rating were passed over: 1" in diary.notes[0]


def test_each_sheet_with_a_table_is_read_under_its_own_name():
    data = workbook(
        Notes=[["Updated in May"]],
        Films=[["My films"], [], ["Title", "Rating"], [1984, 4.0], ["Low,\nTide", 3.5]],
        Watchlist=[["Title"], ["Reef"]],
    )
    films, listed = read_files([Upload("a.xlsx", data)], Choices())
    assert (said(films), said(listed)) == ({"1984": 4, "Low, Tide": 3.5}, {"Reef": "watchlist"})
    assert (films.files_passed_over, films.places) == (["a.xlsx/Notes"], ["row 4", "row 5"])


def test_rows_that_a_spreadsheet_kept_in_one_cell():
    expected = {"Tide, Low (1999)": 4, "Sex, Lies, Tape": "seen"}
    text = 'title,year,rating\n"""Tide, Low"",1999,4"\n"Sex, Lies, Tape"\n'
    assert said(read(text)) == expected
    lines = [["title,year,rating"], ['"Tide, Low",1999,4'], ['"Sex, Lies, Tape",,']]
    assert said(read(workbook(Films=lines))) == expected
    assert "one quoted cell" in str(refusal('"title,year,rating"\n"Tide,1999,4"\n'))
    assert "one quoted cell" in str(refusal('title;year;rating\n"Tide,1999,4,a,b,c";;\n'))


def test_any_list_of_objects_is_a_table():
    text = '[{"title": "Tide\\ud800", "rating": 4, "authors": ["A Moss", "B Oda"]}]'
    export = read(text)
    assert (said(export), export.entries[0].reference.authors) == ({"Tide?": 4}, "A Moss|B Oda")
    assert read("[]").entries == []


def test_a_title_in_brackets_is_not_json():
    assert said(read("[REC],4\nTide,3\n")) == {"[REC]": 4, "Tide": 3}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "empty"),
        ("just words", "header"),
        ("[" * 100_000, "nested"),
        ("[" + "[]," * 2_000_000 + "[]]", "2,000,000 parts"),
        ('{"rated": []}', "not a list"),
        ('{"movies": "none"}', "not a list"),
        ("<!DOCTYPE html><html><body>Log in</body></html>", "web page"),
        (
            '<!DOCTYPE a [<!ENTITY b "c">]><myanimelist>&b;</myanimelist>',
            "neither MyAnimeList nor Plex",
        ),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as CSV"),
        (zipped({"content.xml": ""}), "Save it as CSV"),
        (zipped({"xl/workbook.xml": "<"}), "damaged workbook"),
        (zipped(LETTERBOXD)[:-30], "damaged"),
        (gzip.compress(b"title\nTide\n")[:-9], "damaged"),
        (zipped({"a.csv": "", "b.csv": ""}), "Name the files"),
        (workbook(Wide=[["title", *range(300)]]), "256 columns"),
        ("title,rating" + "," * 300, "256 columns"),
    ],
    ids=range(16),
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, cause):
    assert cause in str(refusal(content))


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        lambda data: zipped({"ratings.csv": data[: 2**19], "watched.csv": data[2**19 :]}),
        lambda data: zipped({"xl/workbook.xml": "", "xl/sharedStrings.xml": data}),
    ],
)
def test_the_size_limit_is_on_what_is_unpacked(pack, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 2**20)
    assert "over 1 MiB" in str(refusal(pack(b"title,rating\n" + b"Tide,4\n" * 200_000)))


def test_the_size_limit_is_on_a_workbooks_cells_too(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_BYTES", 2**20)
    assert "over 1 MiB" in str(refusal(workbook(Films=[["title", "x" * 30_000]] * 40)))
