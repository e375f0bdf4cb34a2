"""Keywords from a corpus's tags."""

import zipfile
from pathlib import Path

import pytest

from quietpick.shared.release.file import read_release
from tests.support import ok, server, table, write

TAGS = [
    *((f"p{number}", "A", "Heist") for number in range(12)),
    *((f"p{number}", "A", "slow  burn") for number in range(3)),
    *((f"p{number}", "A", "In Netflix queue") for number in range(20)),
    *[("ann", "A", "one person's whim")] * 9,
    ("ann", "B", "submarine"),
    *(("bob", item, "top shelf") for item in ["B", *range(30)]),
]


@pytest.fixture(autouse=True)
def corpus():
    table("ann A 4, bob B 5", "c/ratings.csv")
    write("c/movies.csv", "movieId,title,keywords\nA,Tide,HEIST|Paris\nB,Moon,\n")
    write("c/tags.csv", "userId,movieId,tag\n" + "".join(f"{p},{i},{t}\n" for p, i, t in TAGS))


def keywords(*arguments):
    done = ok(server("build", *arguments, "--out", "x.qpk"))
    catalogue = read_release(Path("x.qpk")).catalogue
    return {key: catalogue.values("keywords", row) for key, row in catalogue.rows.items()}, done.out


def test_a_public_build_keeps_the_tags_that_describe_a_title():
    with zipfile.ZipFile("c.zip", "w") as archive:
        for path in Path("c").iterdir():
            archive.write(path)
    for source in (["c"], ["c.zip"], ["c/ratings.csv", "--items", "c/movies.csv"]):
        found, summary = keywords(*source, "--public-data")
        assert found == {"A": ("HEIST", "Paris", "slow burn"), "B": ("submarine",)}
        assert "keywords for 2 items" in summary


def test_a_protected_build_passes_over_the_tags():
    found, summary = keywords("c", "--public-catalogue")
    assert found == {"A": ("HEIST", "Paris"), "B": ()}
    assert "Passed over tags.csv" in " ".join(summary.split())


def test_another_kind_of_table_is_passed_over():
    write("c/tags.csv", "tag_id,tag_name\n1,heist\n")
    found, summary = keywords("c", "--public-data")
    assert found["B"] == ()
    assert "Passed over c/tags.csv" in " ".join(summary.split())


def test_lines_may_end_in_carriage_returns():
    write("c/tags.csv", "userId;movieId;tag\rann;B;submarine\r")
    assert keywords("c", "--public-data")[0]["B"] == ("submarine",)
