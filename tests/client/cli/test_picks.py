"""The list that a person reads: its evidence, its rules, its pages and its reasons."""

from collections import Counter

import pytest

from quietpick.client import Recommender, UserError
from quietpick.shared.release.catalogue import Item
from tests.support import ids, install, made_release, ok, qp, write

SHELF = [
    Item("fan", "Opener", authors=("Ren Oda",)),
    *(Item(f"t{n}", f"Tide {n} (Tides, #{n})", authors=("Ida K. Moss",)) for n in (1, 2, 3)),
    *(Item(f"k{n}", f"Kiln {n}", authors=("Åsa Öberg",), language="swe") for n in range(6)),
    *(Item(f"o{n}", f"Other {n}", authors=(f"Al Moss{n}",), runtime=80 + n) for n in range(12)),
]
WEIGHTS = {("fan", "t3"): 0.9} | {
    ("fan", item.item_id): 0.8 - at / 50 for at, item in enumerate(SHELF[4:])
}


@pytest.fixture
def reader():
    install(SHELF, WEIGHTS)
    ok(qp("rate", "Opener", 5))


def test_a_series_starts_at_its_first_volume_and_an_author_has_three_places(reader):
    picks = qp("recommend", "--json").json
    assert (picks[0]["item_id"], picks[0]["leads_to"]) == ("t1", "Tide 3 (Tides, #3)")
    assert Counter(pick["by"] for pick in picks)["Åsa Öberg"] == 3
    assert "Ida K. Moss" in ok(qp("recommend")).out
    assert "Tide 1 (Tides, #1) is next" in ok(qp("why", "--id", "t3")).out
    assert qp("why", "--id", "t1", "--json").json[0]["place"] == 1
    ok(qp("seen", "--id", "t1"))
    assert ids(qp("recommend", "--json"))[0] == "t2"


def test_named_candidates_are_only_put_in_order(reader):
    named = ["t3", *(f"k{n}" for n in range(6))]
    ok(qp("watchlist", *(word for key in named for word in ("--id", key))))
    assert ids(qp("recommend", "--watchlist", "--json")) == named


@pytest.mark.parametrize("options", [[], ["--diverse"], ["--novelty", 0.5], ["--fresh"]])
def test_pages_join_up_into_the_longer_list(reader, options):
    pages = [
        ids(qp("recommend", "-n", 4, "--page", page, "--json", *options)) for page in range(1, 7)
    ]
    assert [key for page in pages for key in page] == ids(
        qp("recommend", "-n", 24, "--json", *options)
    )
    assert ok(qp("recommend", "-n", 4, "--page", 2)).out.split("\n")[1].split()[0] == "5"


def test_filters_by_person_language_and_running_time(reader):
    for option, value in [("--by", "asa oberg"), ("--by", "ÖBERG"), ("--language", "SWE")]:
        expected = [f"k{n}" for n in range(6)]
        assert ids(qp("recommend", option, value, "--json")) == expected
    assert ids(qp("recommend", "--by", "Moss", "--json")) == ["t1"]
    assert ids(qp("recommend", "--max-runtime", 81, "--json")) == ["o0", "o1"]
    assert qp("recommend", "--by", "Nobody").refused("Nobody")


@pytest.mark.parametrize(
    ("command", "verb"), [("seen", "you watched A"), ("watchlist", "you want to see A")]
)
def test_a_history_without_ratings_gives_personal_picks(command, verb):
    install("ABC", {"AC": 0.5})
    ok(qp(command, "A"))
    best = qp("recommend", "--json").json[0]
    assert (best["item_id"], best["evidence"], best["because"][0]["source"]) == (
        "C",
        "personal",
        command,
    )
    assert f"Because {verb}" in ok(qp("recommend")).out


def test_why_opens_with_a_sentence_and_its_table_adds_up_to_the_score(fan):
    sentence, table, *_ = ok(qp("why", "Aliens")).out.split("\n\n")
    assert sentence.startswith("Aliens (1986) is number ")
    assert "because you liked Alien" in " ".join(sentence.split())
    *added, score = (float(line.split()[-1]) for line in table.split("\n")[1:])
    assert sum(added) == pytest.approx(score)
    assert score == pytest.approx(qp("why", "Aliens", "--json").json[0]["score"], abs=0.02)


@pytest.fixture
def viewer():
    """The user likes Mine, which points to Vault and Sea. Heat is like Vault and Bank."""
    about = {"Mine": "", "Heat": "", "Vault": "A heist.", "Bank": "A heist.", "Sea": "A storm."}
    items = [Item(title, title, 1990, description=text) for title, text in about.items()]
    weights = {("Mine", "Sea"): 0.9, ("Mine", "Vault"): 0.5, ("Heat", "Bank"): 0.5}
    install(items, weights | {("Heat", "Vault"): 0.4})
    ok(qp("rate", "Mine", 5))


def test_about_and_like_offer_only_what_fits_in_the_persons_order(viewer):
    picks = qp("recommend", "--about", "heists", "--json").json
    assert [(pick["item_id"], pick["matched"]) for pick in picks] == [
        ("Vault", ["heists"]),
        ("Bank", ["heists"]),
    ]
    assert ids(qp("similar", "Heat", "--json")) == ["Bank", "Vault"]
    assert ids(qp("recommend", "--like", "Heat", "--json")) == ["Vault", "Bank"]
    assert "Like Heat. Because you liked Mine" in ok(qp("recommend", "--like-id", "Heat")).out
    nothing = ok(qp("recommend", "--like", "Heat", "--about", "storm"))
    assert (nothing.out, 'fits "storm"' in nothing.err) == ("", True)


def test_the_watchlist_is_marked_and_filters_narrow_together(viewer):
    ok(qp("watchlist", "Vault", "Sea"))
    assert ok(qp("recommend")).out.count("On your watchlist") == 2
    assert ids(qp("recommend", "--about", "heist", "--not-on-watchlist", "--json")) == ["Bank"]
    shelf = write("shelf.csv", "title,year\nVault,1990\nBank,1990\n")
    assert ids(qp("recommend", "--from", shelf, "--watchlist", "--json")) == ["Vault"]
    assert ids(qp("recommend", "--from", shelf, "--among", "Bank", "--among", "Sea", "--json")) == [
        "Bank"
    ]
    assert "--as available" in ok(qp("recommend", "--available")).err
    ok(qp("import", shelf, "--as", "available"))
    guest = write("sam.csv", "title,year,rating\nHeat,1990,5\n")
    together = ok(qp("recommend", "--available", "--about", "heist", "--with", guest, "--fresh"))
    assert "Because you liked Mine, and sam liked Heat" in together.out


def test_a_fresh_list_is_steady_from_monday_to_sunday_and_then_changes(films):
    model, monday, day = Recommender.open(films), 1_704_067_200, 86400
    ratings = dict.fromkeys(list(model.release.catalogue.rows)[100:130], 5)
    first, last, following = (
        [pick.item_id for pick in model.recommend(ratings, fresh=True, now=monday + days * day)]
        for days in (0, 6.99, 7)
    )
    assert first == last
    assert len(set(first) & set(following)) < 8


def test_the_stateless_api_takes_the_same_history():
    model = Recommender(made_release("ABXY", {"AX": 0.5, "BY": 0.5}))
    picks = model.recommend({}, seen=["A", "gone"], watchlist=["B"], now=1.8e9)
    assert [(pick.item_id, [reason.source for reason in pick.because]) for pick in picks] == [
        ("X", ["seen"]),
        ("Y", ["watchlist"]),
        ("B", []),
    ]
    for bad in ({"rated_at": [None]}, {"seen": ["AB", "B"]}):
        with pytest.raises(UserError):
            model.recommend_together([{"A": 5}, {"B": 5}], **bad)
