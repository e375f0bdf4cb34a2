"""Which files and columns are read, and that the operator is told."""

import zipfile
from pathlib import Path

import polars as pl
import pytest

from quietpick.server.corpus.files import check_output, locate
from quietpick.shared.errors import UserError
from tests.server.corpus.reading import read, rows
from tests.support import write


def test_a_row_of_the_given_column_numbers_is_no_header():
    corpus = write("r.csv", "7,8,5\n1,2,3\n7,9,4\n")
    assert rows(corpus, person="1", item="2", rating="3") == [("2", 3, 0), ("8", 5, 0), ("9", 4, 0)]


def test_a_row_of_ids_that_are_also_column_names_is_no_header():
    assert len(rows(write("r.csv", "ann,A,5\nmember,book,3\nbob,A,4\n"))) == 3


def test_under_protection_columns_are_never_guessed():
    corpus = write("r.csv", "B01,ann,5\nB02,ann,3\n")
    for given in ({}, {"rating": "3"}, {"person": "1"}):
        with pytest.raises(UserError, match=r"no header.*--person-column and --item-column"):
            read(corpus, protected=True, **given)
    assert rows(corpus, protected=True, person="2", item="1") == [("B01", 5, 0), ("B02", 3, 0)]
    with pytest.raises(UserError, match="no header"):
        read(write("r.dat", "B01::ann::5\n"), protected=True)


@pytest.mark.parametrize(("name", "gap"), [("ml/ratings.dat", "::"), ("ml/u.data", "\t")])
def test_movielens_layouts_need_no_options(name, gap):
    write(name, gap.join(["1", "07", "4", "880000000\n"]))
    assert rows("ml", protected=True) == [("07", 4, 880000000)]


def test_recbole_names_carry_their_types():
    write("rb/toy.inter", "item_id:token\tuser_id:token\trating:float\n7\t1\t4\n")
    write("rb/toy.user", "user_id:token\n1\n")
    assert rows("rb", protected=True) == [("7", 4, 0)]


def test_numbered_parts_are_all_read_in_the_first_ones_column_order():
    write("c/ratings.csv", "item,user,rating\nA,ann,5\n")
    write("c/ratings-2.csv", "B,ann,4\n")
    write("c/ratings (3).csv", "user,rating,item\nann,3,C\n")
    with pytest.raises(UserError, match=r"ratings-2\.csv has no header"):
        read("c")
    write("c/ratings (3).csv", "item,user,rating\nC,ann,3\n")
    assert rows("c", protected=True) == [("A", 5, 0), ("B", 4, 0), ("C", 3, 0)]


def test_every_other_file_is_named_as_passed_over():
    names = ["c/ratings.csv", "c/ratings_old.csv", "c/tags.xlsx", "c/README.txt", "c/links.csv"]
    with zipfile.ZipFile("c.zip", "w") as archive:
        for name in names:
            archive.write(write(name, "user,item\nann,A\n"))
    write("c/2019/03/ratings.csv", "user,item\nann,B\n")
    others = ("links.csv", "ratings_old.csv", "tags.xlsx")
    assert locate(Path("c"), None, Path()).passed_over == ("2019/03/", *others)
    assert locate(Path("c.zip"), None, Path()).passed_over == tuple(f"c/{it}" for it in others)


def test_the_account_spells_columns_as_the_file_does():
    text = "Our ratings\nUser ID,Film,Stars,Note\nann,A,4,x\nann,A,4,x\n,,,\nann,B,,x\n"
    account = read(write("r.csv", text))[0].account()
    assert account["Read"] == (
        "r.csv: person from User ID, item from Film, rating from Stars; passed over Note; "
        "passed over 1 line above the table"
    )
    assert account["Dropped"] == "1 duplicate and 2 empty rows"


def test_an_error_spells_columns_as_the_file_does():
    with pytest.raises(UserError, match=r"patron_id, Item-ID, Rating.*--person-column"):
        read(write("r.csv", "patron_id,Item-ID,Rating\n1,A,4\n"))


@pytest.mark.parametrize(
    "text",
    [
        "user,Alien,Heat,Fargo,Up\nann,4,,3,1\nbob,,2,5,1\n",
        "user_id,501,502,503\n1,4,,3\n2,,2,5\n",
        "1,4,2,3,5,1\n2,3,2,5,1,1\n",
    ],
)
def test_a_wide_table_is_named_as_one(text):
    with pytest.raises(UserError, match="wide table"):
        read(write("r.csv", text))


def test_parquet_with_binary_ids():
    frame = pl.DataFrame({"user": [b"\xff\0", b"\xfe\0"], "item": [b"A", b"A"], "rating": [4, 2]})
    frame.write_parquet("r.parquet")
    assert rows("r.parquet") == [("A", 2, 0), ("A", 4, 0)]
    frame.with_columns(item="user").write_parquet("r.parquet")
    with pytest.raises(UserError, match="the column item holds Binary"):
        read("r.parquet")


def test_no_output_may_change_the_corpus():
    corpus = write("c/ratings.csv", "user,item\nann,A\n")
    Path("alias.qpk").symlink_to(corpus.absolute())
    for out in ("c/ratings.csv", "c/../c/ratings-2.csv", "alias.qpk"):
        with pytest.raises(UserError, match="corpus's own files"):
            check_output(Path(out), Path("c"), None)
    with pytest.raises(UserError, match="corpus's own files"):
        check_output(corpus, None, corpus)
    check_output(write("c/ours.qpk", "an earlier release"), Path("c"))
