"""The everyday commands."""

import csv
import io
import os
import re
from pathlib import Path

import pytest

from quietpick.client import Recommender
from quietpick.shared.release.catalogue import Item
from tests.support import ids, install, my_ratings, ok, process, qp, write

ALIEN, ALIENS = "1214", "1200"


def test_three_favourites_bring_the_obvious_fourth(fan, films):
    picks = qp("recommend", "--json").json
    aliens = next(pick for pick in picks if pick["item_id"] == ALIENS)
    assert aliens["because"][0]["title"] == "Alien"
    from_python = Recommender.open(films).recommend(my_ratings())
    assert [(p["item_id"], p["predicted"]) for p in picks] == [
        (p.item_id, p.predicted) for p in from_python
    ]
    assert re.search(
        r"Aliens \(1986\) +1200 +[45]\.\d\n +Because you liked Alien", ok(qp("recommend")).out
    )


def test_the_plain_formula_and_the_predicted_order(fan):
    assert qp("predict", "aliens", "--formula", "plain", "--json").json[0][
        "predicted"
    ] == pytest.approx(5)
    predicted = [p["predicted"] for p in qp("recommend", "--order", "predicted", "--json").json]
    assert predicted == sorted(predicted, reverse=True)


@pytest.mark.parametrize(
    "typed", ["the matrix", "Matrix, The", "matrix", "The Matrix (1999)", "the matrix 1999"]
)
def test_titles_are_found_as_people_type_them(fan, typed):
    assert [(r["item_id"], r["title"]) for r in qp("predict", typed, "--json").json] == [
        ("2571", "The Matrix")
    ]


@pytest.mark.parametrize(
    ("words", "causes"),
    [
        (["Aliens", "6"], ["0.5 to 5"]),
        (["Aliens", "-1"], ["0.5 to 5"]),
        (["Aliens", "nan"], ["number"]),
        (["Solaris", "4"], ["Solaris (1972)", "Solaris (2002)", "--id"]),
        (["Blade Runer", "4"], ["Did you mean", "Blade Runner"]),
        (["Aliens (1987)", "4"], ["Did you mean"]),
        (["--id", "nope", "4"], ["search"]),
        (["Toy", "Story", "3"], ["quotes"]),
    ],
)
def test_a_bad_rating_changes_nothing(fan, words, causes):
    before = my_ratings()
    assert qp("rate", *words).refused(*causes)
    assert my_ratings() == before


def test_before_any_sync():
    assert qp("recommend").refused("quietpick sync")
    assert qp("sync").refused("no source")
    assert qp("sync", "nowhere").refused("does not exist")
    assert qp("status", "--json").json["release"] is None


def test_rate_again_and_forget(fan):
    ok(qp("rate", "--id", ALIEN, "3,5"))
    assert my_ratings()[ALIEN] == 3.5
    ok(qp("forget", "alien"))
    assert ALIEN not in my_ratings()
    assert qp("forget", "alien").refused("Nothing is stored")


def test_search_puts_the_closest_first(fan):
    assert ids(qp("search", "alien", "--json"))[0] == ALIEN
    assert "The Silence of the Lambs" in [
        r["title"] for r in qp("search", "lambs silence", "--json").json
    ]
    assert qp("search", "termnator", "--json").json[0]["title"] == "The Terminator"


def test_filters_apply_before_the_cut(fan, films):
    catalogue = Recommender.open(films).release.catalogue
    found = ids(
        qp("recommend", "--genre", "sci fi", "--not-genre", "ACTION", "--years", "1990s", "--json")
    )
    items = [catalogue.item(catalogue.rows[key]) for key in found]
    assert len(items) == 10
    assert all(
        "Sci-Fi" in i.genres and "Action" not in i.genres and 1990 <= i.year <= 1999 for i in items
    )
    assert min(catalogue.rows[key] for key in ids(qp("recommend", "--hidden-gems", "--json"))) > 300
    assert qp("recommend", "--genre", "westurn").refused("Western")
    assert qp("recommend", "--years", "2000-1990").refused("range")


@pytest.mark.parametrize("command", ["seen", "hide"])
def test_seen_and_hidden_items_never_appear(fan, command):
    ok(qp(command, "Aliens"))
    assert ids(qp(command, "--json")) == [ALIENS]
    assert ALIENS not in ids(qp("recommend", "-n", 9999, "--json"))
    ok(qp(command, "--remove", "Aliens"))
    assert ALIENS in ids(qp("recommend", "--json"))


def test_ranking_only_the_watchlist_or_a_list(fan):
    ok(qp("watchlist", "Pretty Woman", "Aliens"))
    assert ids(qp("recommend", "--watchlist", "--json")) == [ALIENS, "597"]
    assert ids(
        qp("recommend", "--from", write("l.csv", "title\nPretty Woman\nAliens\n"), "--json")
    ) == [ALIENS, "597"]
    assert ids(qp("recommend", "--among", "Pretty Woman", "--id", ALIENS, "--json")) == [
        ALIENS,
        "597",
    ]
    ok(qp("rate", "Aliens", 4))
    assert ids(qp("watchlist", "--json")) == ["597"]


def test_diversity_breaks_up_a_franchise(fan):
    def treks(*options):
        picks = qp(
            "similar",
            "Star Trek: First Contact",
            "Star Trek: Generations",
            "Star Trek: Nemesis",
            "--json",
            *options,
        ).json
        return sum("Star Trek" in pick["title"] for pick in picks)

    assert treks() >= 3
    assert treks("--diverse") <= 2


def test_why_prints_pulls_that_add_up(fan):
    out = ok(qp("why", "Aliens", "--arithmetic")).out
    sums, _, rest = out.partition("Predicted rating")
    assert sum(map(float, re.findall(r"[-+]\d\.\d{3}", sums))) == pytest.approx(
        float(rest.split()[0])
    )
    assert f"number {ids(qp('recommend', '--json')).index(ALIENS) + 1} in your list" in out


def test_a_group_avoids_what_anyone_has_seen_or_would_dislike(home):
    install("ABXYZS", {"AX": 0.9, "AY": 0.3, "AS": 0.9, "BX": 0.9, "YZ": 0.3})
    ok(qp("rate", "A", 5))
    stored = (home / "default/ratings.db").read_bytes()
    friend = write("friend.csv", "title,rating\nB,1\nZ,5\nS,\n")
    assert ids(qp("recommend", "--json"))[:2] == ["X", "S"]
    assert ids(qp("recommend", "--with", friend, "--json")) == ["Y"]
    assert (home / "default/ratings.db").read_bytes() == stored


def test_an_order_of_preference_becomes_ratings():
    install("ABC")
    ok(qp("rank", "C", "A", "B"))
    assert my_ratings() == {"C": 4, "A": 3, "B": 2}


def test_status_counts_and_credits(fan, films):
    facts = qp("status", "--json").json
    assert (facts["source"], facts["ratings"], facts["histogram"]["5"]) == (str(films), 3, 3)
    assert "By GroupLens" in ok(qp("status")).out


def test_libraries_stand_apart(fan, films):
    ok(qp("sync", films, "--library", "books"))
    assert my_ratings("--library", "books") == {}
    assert len(my_ratings()) == 3
    assert qp("--library", "books", "ratings", "--json").json == []
    assert qp("status", "--library", "../up").refused("name")


def test_hostile_titles_stay_text():
    titles = ["\x1b[2J\x9b[/x] \u202eevil", "=SUM(1)", "東京"]
    install([Item(str(n), title) for n, title in enumerate(titles)], {"01": 1})
    ok(qp("rate", "--id", 0, 5))
    for command in (
        ["recommend"],
        ["ratings"],
        ["ratings", "--csv"],
        ["why", "--id", 1],
        ["search", "evil"],
    ):
        assert not re.search("[\x1b\x9b\u202e]", ok(qp(*command)).out)
    assert "[/x]" in qp("ratings").out
    assert next(csv.DictReader(io.StringIO(qp("recommend", "--csv").out)))["title"] == "'=SUM(1)"
    assert qp("ratings", "--json").json[0]["title"] == titles[0]
    assert (
        "\\u6771"
        in ok(process("quietpick", "recommend", env=os.environ | {"PYTHONIOENCODING": "ascii"})).out
    )


FILMS = [
    Item("1", "Tide", 1990, imdb="11"),
    Item("2", "Ember", 1991),
    Item("3", "Twin", 2005),
    Item("4", "Twin", 2005),
]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (FILMS[::-1], {"1": 5, "2": 4, "3": 3}),
        ([FILMS[0], FILMS[3]], {"1": 5}),
        ([Item("1", "Ember", 1991), Item("2", "Marea", 1990, imdb="11")], {"2": 5, "1": 4}),
        (
            [
                Item("1", "Tide", 1990, imdb="99"),
                Item("2", "Ember", 1992),
                Item("3", "Other", 2005),
            ],
            {},
        ),
    ],
)
def test_a_rating_stays_with_its_film_or_waits(later, expected):
    install(FILMS)
    for key, rating in {"1": 5, "2": 4, "3": 3}.items():
        ok(qp("rate", "--id", key, rating))
    install(later)
    assert my_ratings() == expected
    install(FILMS)
    assert my_ratings() == {"1": 5, "2": 4, "3": 3}


def test_a_sync_killed_before_matching_moves_no_rating(home):
    install(FILMS[::-1])
    later = Path("made.qpk").read_bytes()
    install([Item("1", "Ember", 1991)])
    ok(qp("rate", "Ember", 4))
    write(home / "default/release.qpk", later)
    assert my_ratings() == {"2": 4}
