"""The `extend` command, with each source of details."""

import gzip
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from quietpick.server.catalogue import imdb
from quietpick.server.catalogue.details import Details
from quietpick.server.catalogue.extend import add_details
from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import read_release, write_release
from tests.server.site.releases import charges, protected
from tests.support import made_release, my_ratings, ok, qp, server, write

ITEMS = [
    Item("1", "Alien", 1979, genres=("Sci-Fi",), imdb="78748"),
    Item("2", "Heat", 1995, genres=("Crime",)),
    Item("3", "The Wire", 2002, imdb="306414"),
]
TABLE = """title,year,directors,genres,votes,average_rating
Alien,1979,Ridley Scott,Science Fiction|Horror,900,8.5
The Wire,2002,Joe Chappelle,Crime,1,9
Past Lives,2023,Celine Song,Drama,100,7.8
"""


def extending(details, *options, about=None):
    release = made_release(ITEMS, {"12": 0.5})
    release.model.popularity[2] = 0
    about = about or About(1, credit="By us.")
    write_release(replace(release, about=about), Path("in.qpk"))
    return server("extend", "in.qpk", "--details", details, "--out", "out.qpk", *options)


def items():
    catalogue = read_release(Path("out.qpk")).catalogue
    return {key: catalogue.item(row) for key, row in catalogue.rows.items()}


def test_a_table_enriches_and_adds_and_a_waiting_rating_then_counts():
    done = ok(extending(write("t.csv", TABLE), "--credit", "Details by them."))
    assert "2 enriched and 1 added" in done.out
    assert list(items()) == ["1", "2", "3", "past-lives-2023"]
    assert (items()["1"].genres, items()["1"].votes) == (("Sci-Fi", "Horror"), 900)
    before, after = (read_release(Path(name)) for name in ("in.qpk", "out.qpk"))
    assert after.about.credit == "By us.\nDetails by them."
    assert np.array_equal(after.model.taste.weights, before.model.taste.weights)

    ok(qp("sync", "in.qpk"))
    ok(qp("import", write("mine.csv", "title,year,rating\nAlien,1979,5\nPast Lives,2023,4\n")))
    ok(qp("sync", "out.qpk"))
    assert my_ratings() == {"1": 5, "past-lives-2023": 4}


def test_extending_again_in_place_changes_nothing():
    options = write("t.csv", TABLE), "--credit", "Details by them."
    ok(extending(*options))
    first = Path("out.qpk").read_bytes()
    ok(server("extend", "out.qpk", "--out", "out.qpk", "--details", *options))
    assert Path("out.qpk").read_bytes() == first


@pytest.mark.parametrize("about", [protected(0), About(1, protected=True)])
def test_a_table_reveals_no_title_and_no_count_in_a_protected_release(about):
    ids = ["imdb", "tt0078748", "tt0306414", ""]
    table = "".join(f"{key},{line}\n" for key, line in zip(ids, TABLE.splitlines(), strict=True))
    assert "--public-catalogue" in ok(extending(write("t.csv", table), about=about)).out
    assert list(items()) == ["1", "2", "3"]
    alien = items()["1"]
    assert (alien.directors, alien.votes, alien.average_rating) == (("Ridley Scott",), None, None)
    assert items()["3"] == ITEMS[2]  # enriching it would show that somebody rated it
    assert b"Celine" not in Path("out.qpk").read_bytes()

    ok(extending("t.csv", "--public-catalogue", about=about))
    assert (len(items()), items()["3"].votes) == (4, 1)


def test_the_account_is_not_charged_again():
    ok(extending(write("t.csv", TABLE), "--public-catalogue", about=protected(0)))
    for name in ("in.qpk", "out.qpk"):
        ok(server("publish", name, "--site", "site"))
    assert len(charges()) == 1


def test_doubtful_joins_are_named():
    out = ok(extending(write("t.csv", "title,year\nHeat,1996\n"))).out
    assert "Joined Heat (1996): the year differs from Heat (1995) [2]" in out


def test_a_release_can_grow_past_sixteen_bits_of_rows():
    many = Details([Item(f"n{n}", f"Film {n}") for n in range(2**16)], [])
    write_release(add_details(made_release("AB", {"AB": 1}), many).release, Path("big.qpk"))
    assert len(read_release(Path("big.qpk")).catalogue) == 2**16 + 2


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "title,year\n", "no rows"),
        ("t.csv", "a,b\n1,2\n", "no header"),
        ("folder/notes.md", "Nothing", "neither a table"),
        ("folder/title.crew.tsv", "tconst\tdirectors\twriters\n", "lacks title.basics"),
        ("folder/title.basics.tsv", "tconst,titleType\n", "lacks IMDb's header"),
        ("folder/title.basics.tsv.gz", "not packed", "damaged"),
    ],
)
def test_unusable_details_are_refused(name, text, cause):
    assert extending(write(name, text).parts[0]).refused(cause)
    assert not Path("out.qpk").exists()


def test_the_details_are_never_overwritten():
    assert extending("nowhere.csv").refused("does not exist")
    write("folder/t.csv", TABLE)
    for details in ("folder", "folder/t.csv"):
        assert extending(details, "--out", "folder/t.csv").refused("would replace")


ENTITY = "http://www.wikidata.org/entity/"
QUERY = f"""item,itemLabel,date,imdb,directorLabel,castLabel,genreLabel,runtime
{ENTITY}Q103569,Alien,,tt0078748,,,,
{ENTITY}Q103569,Alien,,,,,science fiction film,
{ENTITY}Q1000,Past Lives,2024-01-04T00:00:00Z,,,,,
{ENTITY}Q1000,Past Lives,2023-01-21T00:00:00Z,,,,,
{ENTITY}Q1000,Past Lives,,,Celine Song,,,
{ENTITY}Q1000,Past Lives,,,,Teo Yoo,,
{ENTITY}Q1000,Past Lives,,,,Q987654,,
{ENTITY}Q1000,Past Lives,,,,Greta Lee,drama film,106.0
{ENTITY}Q2000,Q2000,2023-01-01T00:00:00Z,,,,,
"""


def test_wikidata_is_gathered_credited_and_public():
    write("years/2023.csv", QUERY)
    write("years/2024.csv", QUERY)
    ok(extending("years", about=protected(0)))
    assert list(items()) == ["1", "2", "3", "Q1000"]
    assert items()["1"] == ITEMS[0]
    assert items()["Q1000"] == Item(
        "Q1000",
        "Past Lives",
        2023,
        genres=("Drama",),
        directors=("Celine Song",),
        cast=("Greta Lee", "Teo Yoo"),
        runtime=106,
    )
    assert "CC0" in read_release(Path("out.qpk")).about.credit
    ok(server("publish", "out.qpk", "--site", "site"))


def test_a_query_that_ran_out_of_time_is_refused():
    cut = write("q.csv", QUERY + "java.util.concurrent.TimeoutException\n")
    assert extending(cut).refused("line 11", "runs out of time")


def test_a_link_to_wikidata_does_not_make_a_table_public():
    ok(extending(write("t.csv", f"url,title,year\n{ENTITY}Q1,Tár,2022\n"), about=protected(0)))
    assert len(items()) == 3


DATA_SETS = {
    "title.basics": """\
tconst|titleType|primaryTitle|originalTitle|isAdult|startYear|endYear|runtimeMinutes|genres
tt0078748|movie|Alien|Alien|0|1979|\\N|117|Horror,Sci-Fi
tt0113277|movie|Heat|Heat|0|1995|\\N|170|Crime
tt0306414|tvSeries|The Wire|The Wire|0|2002|2008|60|Crime
tt9000001|movie|"Quoted Harbour|Havnen|0|2024|\\N|\\N|\\N
tt9000002|tvEpisode|Pilot|Pilot|0|2024|\\N|\\N|\\N
tt9000003|movie|After Dark|After Dark|1|2024|\\N|\\N|Adult
tt9000004|movie|Unseen|Unseen|0|\\N|\\N|\\N|\\N""",
    "title.ratings": """\
tconst|averageRating|numVotes
tt0078748|8.5|900
tt0113277|8.3|700
tt9000001|6.1|12""",
    "title.crew": "tconst|directors|writers\ntt9000001|nm2|nm2,nm1\ntt0306414|nm1|\\N",
    "title.principals": """\
tconst|ordering|nconst|category|job|characters
tt9000001|10|nm1|actor|\\N|["Him"]
tt9000001|2|nm3|actress|\\N|["Her"]
tt9000001|3|nm2|director|\\N|\\N""",
    "title.akas": """\
titleId|ordering|title|region|language|types|attributes|isOriginalTitle
tt9000001|1|The Harbour|GB|\\N|imdbDisplay|\\N|0
tt9000001|2|Der Hafen|DE|\\N|imdbDisplay|\\N|0""",
    "name.basics": "nconst|primaryName|birthYear\nnm1|Al One|\\N\nnm2|Bo Two|\\N\nnm3|Cy Three|\\N",
}


def data_sets(*names):
    for name in names or DATA_SETS:
        text = DATA_SETS[name].replace("|", "\t") + "\n"
        write(f"imdb/{name}.tsv.gz", gzip.compress(text.encode()))
    return "imdb"


@pytest.mark.parametrize("block", [20, 2**20])
def test_imdbs_data_sets_make_a_personal_release(block, monkeypatch):
    monkeypatch.setattr(imdb, "_BLOCK", block)
    ok(extending(data_sets(), about=protected(0)))
    assert list(items()) == ["1", "2", "3", "tt9000001", "tt9000004"]
    assert (items()["2"].imdb, items()["2"].votes) == ("113277", 700)
    assert items()["3"].directors == ("Al One",)
    assert items()["tt9000001"] == Item(
        "tt9000001",
        '"Quoted Harbour',
        2024,
        aliases=("Havnen", "The Harbour"),
        imdb="9000001",
        directors=("Bo Two",),
        writers=("Bo Two", "Al One"),
        cast=("Cy Three", "Al One"),
        votes=12,
        average_rating=6.1,
    )
    ok(server("extend", "out.qpk", "--details", write("t.csv", TABLE), "--out", "more.qpk"))
    assert server("publish", "more.qpk", "--site", "site", "--force").refused("personal use")


def test_only_the_films_with_most_votes_are_added(monkeypatch):
    monkeypatch.setattr(imdb, "MAX_TITLES", 3)
    ok(extending(data_sets()))
    assert list(items()) == ["1", "2", "3", "tt9000001"]


def test_one_of_imdbs_files_is_enough_and_is_personal_too():
    done = ok(extending(Path(data_sets("title.basics"), "title.basics.tsv.gz")))
    assert "lacks title.ratings" in done.out
    assert read_release(Path("out.qpk")).about.personal


def test_a_cut_download_is_refused():
    path = Path(data_sets(), "title.principals.tsv.gz")
    path.write_bytes(path.read_bytes()[:-12])
    assert extending("imdb").refused("title.principals.tsv.gz is damaged")


def test_a_private_titles_row_changes_no_byte_of_a_protected_release():
    table = "item_id,title,year,genres\n2,Heat,1995,heist\n"
    files = []
    for rare in ("", "1,Rare,2001,HEIST\n3,Rarer,2003,HEIST\n"):
        ok(extending(write("t.csv", table + rare), about=About(1, protected=True)))
        files.append(Path("out.qpk").read_bytes())
    assert files[0] == files[1]
    assert items()["2"].genres == ("Crime", "heist")


def test_a_spreadsheets_total_is_no_title():
    assert "totals passed over: 1" in ok(extending(write("t.csv", TABLE + "Total,,,,1001,\n"))).out
    assert len(items()) == 4


@pytest.mark.parametrize("row", ["Heat,1995", "Past Lives,2023"])
def test_a_row_with_another_films_id_is_left_out_and_reported(row):
    details = write("t.csv", f"title,year,imdb,directors\n{row},tt0078748,Michael Mann\n")
    assert "its id belongs to Alien (1979)" in ok(extending(details)).out
    assert list(items().values()) == ITEMS


def test_many_long_keywords_still_give_a_release_that_opens():
    rows = "".join(f"Heat,1995,{number}{'é' * 3900}\n" for number in range(20))
    ok(extending(write("t.csv", "title,year,keywords\n" + rows)))
    assert len(items()["2"].keywords) == 8


def test_a_release_never_replaces_another_kind_of_file():
    corpus = write("ratings.csv", "user,item\nann,A\n")
    assert extending(write("t.csv", TABLE), "--out", corpus).refused("would replace ratings.csv")
    assert server("build", corpus, "--out", "t.csv", "--public-data").refused("would replace")
    assert (corpus.read_text(), Path("t.csv").read_text()) == ("user,item\nann,A\n", TABLE)
