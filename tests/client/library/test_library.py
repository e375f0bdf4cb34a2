"""The Python face of everything that a command can do."""

import pickle
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from quietpick.client import (
    AmbiguousTitle,
    ChoiceNeeded,
    Filters,
    Library,
    NoRelease,
    UnknownTitle,
    UserError,
)
from quietpick.shared.release.catalogue import Item
from tests.hosts import hosting
from tests.support import ids, install, ok, qp, server, write

HISTORY = "Title,Year,Rating\nAlien,1979,5\nBlade Runner,1982,4.5\nPretty Woman,1990,1\n"


def the_whole_loop(library, address):
    library.sync(address)
    library.import_files(["mine.csv"])
    library.rate(library.find("the matrix").item_id, 4.5)
    return {it.title: it.rating for it in library.ratings()}, library.recommend(n=10)


@pytest.mark.parametrize("shared", [True, False])
def test_the_whole_loop_from_four_threads_gives_the_commands_picks(films, shared, capsys):
    pin = re.search("#root=[0-9a-f]{64}", ok(server("publish", films, "--site", "site")).out)[0]
    write("mine.csv", HISTORY)
    libraries = [Library.open()] * 4 if shared else [Library.open() for _ in range(4)]
    with hosting("site") as host, ThreadPoolExecutor(4) as threads:
        results = list(threads.map(the_whole_loop, libraries, [host.url + pin] * 4))
    for ratings, picks in results:
        assert ratings == {"Alien": 5, "Blade Runner": 4.5, "Pretty Woman": 1, "The Matrix": 4.5}
        assert [pick.item_id for pick in picks] == ids(qp("recommend", "--json"))
    assert capsys.readouterr() == ("", "")


def test_an_open_library_sees_what_a_command_does_meanwhile():
    library = Library.open()
    with pytest.raises(NoRelease):
        library.recommend()
    install([Item("1", "Tide", 1990), "B"])
    library.rate("1", 4)
    install(["C", Item("2", "Tide", 1990)])
    ok(qp("rate", "C", 2))
    assert {it.item_id: it.rating for it in library.ratings()} == {"2": 4, "C": 2}


def test_a_library_in_a_folder_is_private_and_reports_progress(films, home):
    steps, library = [], Library.open("elsewhere/mine")
    library.sync(films)
    library.import_files(
        [("mine.csv", HISTORY.encode())], progress=lambda step, _: steps.append(step)
    )
    assert (steps[0], len(library.ratings()), home.exists()) == ("Reading", 3, False)
    assert not any(path.stat().st_mode & 0o077 for path in Path("elsewhere").rglob("*"))


def test_errors_carry_data_and_name_no_option():
    install([Item("1", "Twin", 1972), Item("2", "Twin", 2002), Item("3", "Harbour", 1942)])
    library = Library.open()
    with pytest.raises(AmbiguousTitle) as twins:
        library.find("twin")
    with pytest.raises(UnknownTitle) as typo:
        library.find("Harbor (1942)")
    with pytest.raises(ChoiceNeeded) as scale:
        library.import_files([("t.csv", b"title,rating\nHarbour,9\n")])
    assert [item.year for item in pickle.loads(pickle.dumps(twins.value)).candidates] == [
        1972,
        2002,
    ]
    assert (typo.value.candidates[0].item_id, scale.value.choice) == ("3", "scale")
    assert not any(re.search("--[a-z]|quietpick ", str(it.value)) for it in (twins, typo, scale))


@pytest.mark.parametrize(
    "call",
    [
        *(lambda it, r=r: it.rate("A", r) for r in (99, -1, float("nan"), "4", None, True)),
        lambda it: it.rate("nope", 4),
        lambda it: it.rate(1, 4),
        lambda it: it.rate_unlisted("No Year", 4),
        lambda it: it.rank(["A"]),
        lambda it: it.rank(["A", "A"]),
        lambda it: it.shelve("rated", ["A"]),
        lambda it: it.shelve("seen", "AB"),
        lambda it: it.shelve("seen", ["A", "nope"]),
        lambda it: it.unshelve("seen", ["A"]),
        lambda it: it.find(None),
        lambda it: it.search("A", -1),
        lambda it: it.import_files("mine.csv"),
        lambda it: it.import_files(["missing.csv"]),
        lambda it: it.import_files([("t.csv", b"title,rating\nA,4\n")], dates="ymd"),
        lambda it: it.undo_import(),
        lambda it: it.settle(7, "A"),
        lambda it: it.recommend(-1),
        lambda it: it.recommend(2.5),
        lambda it: it.recommend(page=0),
        lambda it: it.recommend(novelty=2),
        lambda it: it.recommend(now=float("nan")),
        lambda it: it.recommend(order="best"),
        lambda it: it.recommend(me=False),
        lambda it: it.recommend(filters={"genres": ["x"]}),
        lambda it: it.recommend(filters=Filters(exclude="AB")),
        lambda it: it.recommend(filters=Filters(years=1990)),
        lambda it: it.answer_question("A", 6),
        lambda it: it.forget(["A"]),
        lambda it: it.export("out.xml", "xml"),
        lambda it: it.sync(timeout=0),
    ],
)
def test_bad_input_is_a_user_error_and_changes_nothing(call):
    install("ABC")
    library = Library.open()
    with pytest.raises(UserError):
        call(library)
    assert library.review(everything=True) == []


def test_a_change_to_one_item_can_be_undone():
    install("ABC")
    library = Library.open()
    library.shelve("watchlist", ["A"])
    library.rate("B", 2)
    before, saved = library.marks(["A", "B"]), [library.save(key) for key in "AB"]
    library.rank(["B", "A"])
    assert library.marks(["A", "B"]) != before
    for each in saved:
        library.restore(each)
    assert library.marks(["A", "B"]) == before


def test_taste_sets_the_ratings_beside_the_crowds():
    install([Item("1", "A", 1991, genres=("War",)), Item("2", "B", 1999, genres=("War", "Noir"))])
    library = Library.open()
    library.rate("1", 5)
    library.rate("2", 1)
    taste = library.taste()
    assert [tuple(it) for it in taste.decades] == [("1990s", 2, 3, pytest.approx(3.4))]
    assert [(it.name, it.mine) for it in taste.genres] == [("War", 3), ("Noir", 1)]
    assert [[it.rating.title for it in side] for side in (taste.above, taste.below)] == [
        ["A"],
        ["B"],
    ]


def test_the_programs_in_the_manual_run(films, capsys):
    write("films.qpk", films.read_bytes())
    with zipfile.ZipFile("letterboxd.zip", "w") as archive:
        archive.writestr(
            "ratings.csv", "Date,Name,Year,Letterboxd URI,Rating\n2020-01-01,Alien,1979,u,5\n"
        )
    manual = Path(__file__).parents[3] / "docs/python.md"
    for program in re.findall(r"```python\n(.*?)```", manual.read_text(), re.S):
        exec(program)
    assert "1 of 1 titles matched" in capsys.readouterr().out
