"""What shops, libraries and databases really export, through the real command."""

from pathlib import Path

import pytest

from quietpick.shared.release.file import read_release
from tests.server.corpus.reading import read, rows
from tests.support import built, ok, random_rows, server, table, write


def build(corpus, *options):
    return server("build", corpus, "--out", "x.qpk", *options)


def titles(path):
    catalogue = read_release(path).catalogue
    return {key: catalogue.item(row).title for key, row in catalogue.rows.items()}


def test_rows_with_no_person_are_dropped_and_counted():
    orders = write("o.csv", "StockCode,Quantity,CustomerID\nA,1,500.0\nB,1,\nC,2,NULL\nB,1,500\n")
    options = ["--item-column", "StockCode", "--rating-column", "none", "--public-data"]
    summary = ok(build(orders, *options, "--min-raters", 1)).out
    assert "2 rows with no person" in summary
    assert set(titles(Path("x.qpk"))) == {"A", "B"}
    assert build(write("o.csv", "user,item\n,A\n"), "--public-data").refused("--person-column")


def test_a_corpus_with_its_items_first_is_not_swapped_in_silence():
    corpus = write("r.csv", "B01,ann,5\nB02,ann,3\nB01,bob,4\n")
    summary = ok(build(corpus, "--public-data", "--min-raters", 1)).out
    assert "person ids such as B01, B02; item ids such as ann, bob" in summary
    catalogue = ["--items", write("t.csv", "asin,title\nB01,Tide\nB02,Moon\n"), "--public-data"]
    assert build(corpus, *catalogue).refused("--item-column 1 --person-column 2")
    ok(build(corpus, *catalogue, "--item-column", 1, "--person-column", 2))


def test_a_catalogue_is_joined_by_the_column_that_is_named():
    catalogue = ["--items", write("t.csv", "biblionumber,isbn,title\n7,,Tide\n8,0306406152,Moon\n")]
    loans = write("l.csv", "member,biblionumber\nann,7\n")
    assert titles(built(loans, *catalogue, "--item-column", 2)) == {"7": "Tide", "8": "Moon"}
    loans = write("l.csv", "member,item\nann,7\n")
    assert build(loans, *catalogue, "--public-data").refused("line 2", "--catalogue-id-column")
    release = built(loans, *catalogue, "--catalogue-id-column", "biblionumber")
    assert titles(release) == {"7": "Tide", "8": "Moon"}
    by_isbn = write("l.csv", "member,isbn\nann,0306406152\n")
    assert titles(built(by_isbn, *catalogue)) == {"0306406152": "Moon"}


def test_an_accented_id_is_one_id_composed_or_not():
    corpus = table("Zoe\u0308 cafe\u0301 4, Zo\u00eb caf\u00e9 4, bob caf\u00e9 5")
    assert rows(corpus) == [("caf\u00e9", 4, 0), ("caf\u00e9", 5, 0)]
    catalogue = write("t.csv", "id,title\ncafe\u0301,Tide\n")
    assert titles(built(corpus, "--items", catalogue)) == {"caf\u00e9": "Tide"}


@pytest.mark.parametrize("protected", [False, True])
@pytest.mark.parametrize(
    ("date", "time"),
    [
        *((date, 2**32 - 2) for date in ("9999-12-31", "9999-12-31T23:59:59-08:00", "31/12/9999")),
        ("0001-01-01", 1),
        ("0000-00-00", 0),
    ],
)
def test_the_ends_of_time_are_clamped(date, time, protected):
    assert rows(table([("ann", "A", 4, date)]), protected=protected) == [("A", 4, time)]


@pytest.mark.parametrize("protected", [False, True])
def test_valid_utf_8_is_utf_8(protected):
    corpus = table([*[("ÉLÉA", "x", 4)] * 200, ("bob", "Amélie", 5)])
    assert read(corpus, protected)[0].ids == ["Amélie", "x"]


def test_a_catalogues_lines_are_decoded_one_by_one():
    text = "id,title\n1,Amélie\n".encode() + "2,Léon\n".encode("cp1252")
    text += "".join(f"x{number},ÉLÉA\n" for number in range(200)).encode()
    found = titles(built(table("ann 1 4"), "--items", write("t.csv", text)))
    assert (found["1"], found["2"], found["x0"]) == ("Amélie", "Léon", "ÉLÉA")


def test_under_protection_another_encoding_must_be_named():
    corpus = write("r.csv", "user,item,rating\nann,千,4\n".encode("shift_jis"))
    assert build(corpus).refused("line 2", "--encoding")
    assert build(corpus, "--encoding", "klingon").refused("not an encoding")
    assert rows(corpus, protected=True, encoding="shift_jis") == [("千", 4, 0)]
    assert set(titles(built(corpus, "--encoding", "shift_jis"))) == {"千"}


def test_under_protection_no_row_settles_the_order_of_day_and_month():
    corpus = table("ann A 4 01/02/2019, bob A 4 15/03/2019")
    assert build(corpus).refused("line 2", "--dates dmy")


@pytest.mark.parametrize(
    "values",
    [range(200, 938, 11), [1, 2, 3, 4, 5] * 20 + [937], [0] * 60 + [1, 937], range(-937, 937, 9)],
)
@pytest.mark.parametrize("options", [[], ["--scale", "1-5"]])
def test_under_protection_a_refusal_quotes_no_rating(values, options):
    done = build(table([(person, "A", value) for person, value in enumerate(values)]), *options)
    assert done.refused("--scale")
    assert "937" not in done.err
    assert "200" not in done.err


@pytest.mark.parametrize(("low", "high"), [(1, 7), (-5, -1), (1, 4), (-2, 2), (1, 12), (0, 50)])
def test_under_protection_an_unusual_scale_must_be_declared(low, high):
    ratings = random_rows(0, people=300, items=5)
    corpus = table([(*row[:2], low + n % (high - low + 1)) for n, row in enumerate(ratings)])
    assert build(corpus).refused("not on a standard scale", "--scale")
    ok(build(corpus, "--scale", f"{low}-{high}"))
    scale = read_release(Path("x.qpk")).model.scale
    assert (scale.low, scale.high) == (low, high)
