from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from quietpick.client import Recommender
from quietpick.server.model.details import layer as details
from quietpick.server.model.details import weights as details_weights
from quietpick.server.model.details.layer import with_details
from quietpick.server.model.details.terms import terms_of
from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.release.file import read_release, write_release
from quietpick.shared.release.model import Knowledge
from tests.support import made_release


def partly_rated(items, similar, rated):
    """A release in which only the first `rated` items have raters."""
    release = made_release(items, similar)
    known = np.arange(len(items)) < rated
    model = replace(
        release.model,
        popularity=(known * 12).astype(np.uint8),
        knowledge=(known * Knowledge.RATINGS).astype(np.uint8),
    )
    return replace(release, model=model)


def stored(release, path):
    write_release(release, path)
    read_release(path)
    return path.read_bytes()


def shelf(*unrated, **changes):
    """Twelve authors with three rated books each, which go together; then the `unrated`."""
    books = [Item(f"{a}{n}", f"{a}{n}", authors=(a,)) for a in "ABCDEFGHIJKL" for n in range(3)]
    similar = {
        (one.item_id, other.item_id): 0.5 if one.authors == other.authors else 0.02
        for one, other in combinations(books, 2)
    }
    items = [replace(book, **changes) for book in books] + list(unrated)
    return partly_rated(items, similar, len(books))


def weight(release, voter, target):
    rows, layer = release.catalogue.rows, release.model.layers["details"]
    _, columns, whole = layer.take(np.array([rows[voter]]))
    return float(whole[columns == rows[target]].sum() * layer.units[rows[voter]])


NEW_A, NEW_B = (Item(f"new {a}", f"new{a}", authors=(a,)) for a in "AB")


def test_an_unrated_book_is_picked_for_its_author_and_says_so():
    model = Recommender(with_details(shelf(NEW_B, NEW_A)))

    picks = {
        pick.item_id: pick for pick in model.recommend({"A0": 5, "A1": 5, "A2": 5, "C0": 4}, 5)
    }

    assert "new B" not in picks
    assert picks["new A"].evidence == "details"
    assert [reason.shared for reason in picks["new A"].because] == ["same author"] * 3
    assert picks["C1"].evidence == "personal"


def test_a_rating_of_an_unrated_book_counts():
    picks = Recommender(with_details(shelf(NEW_A, NEW_B))).recommend({"new B": 5}, 3)

    assert {pick.item_id for pick in picks} == {"B0", "B1", "B2"}
    assert {(pick.evidence, pick.because[0].item_id) for pick in picks} == {("details", "new B")}


def test_an_unrated_book_is_predicted_from_the_ratings_of_its_like():
    model, ratings = Recommender(with_details(shelf(NEW_A, NEW_B))), {"A0": 5, "B0": 1}

    liked, disliked = model.predict(ratings, ["new A", "new B"])
    why = model.explain(ratings, "new A")

    assert liked > 3.5 > 2.5 > disliked
    assert why.terms[0].item_id == "A0"
    assert why.baseline + sum(term.pull for term in why.terms) == pytest.approx(liked)


def test_an_unrated_book_takes_after_its_authors_bias():
    release = shelf(NEW_A, NEW_B)
    bias = np.append(np.repeat([1, -1] * 6, 3), [0, 0]).astype(np.float32)

    model = with_details(replace(release, model=replace(release.model, bias=bias))).model

    assert model.bias[-2] > 0.3
    assert model.bias[-1] < -0.3


def test_a_title_with_nothing_in_common_stays_unknown():
    model = with_details(shelf(NEW_A, Item("lone", "lone", authors=("Z",)))).model

    assert model.knowledge[-3:].tolist() == [Knowledge.RATINGS, Knowledge.DETAILS, 0]


def test_the_layer_fades_as_an_items_ratings_grow():
    release = shelf()
    popularity = release.model.popularity.copy()
    popularity[0] = 5  # A0 has about five raters, and the others fifty

    release = with_details(replace(release, model=replace(release.model, popularity=popularity)))

    assert release.model.knowledge[:2].tolist() == [Knowledge.THIN, Knowledge.RATINGS]
    # The two directions' factors for popularity cancel in the product.
    thin = weight(release, "A0", "A1") * weight(release, "A1", "A0")
    assert thin > 4 * weight(release, "A2", "A1") * weight(release, "A1", "A2") > 0


def test_details_that_say_nothing_of_the_ratings_make_no_layer():
    release = shelf(authors=())
    items = [replace(release.catalogue.item(row), genres=("xy"[row % 2],)) for row in range(36)]

    release = with_details(replace(release, catalogue=Catalogue.of(items)))

    assert "details" not in release.model.layers


def test_votes_order_titles_that_are_otherwise_alike():
    known, obscure = (replace(NEW_A, item_id=str(n), title="", votes=n) for n in (9000, 20))
    release = shelf(obscure, known)
    popularity = np.append(np.tile([8, 12, 16], 12), [0, 0]).astype(np.uint8)
    release.catalogue.numbers["votes"][:36] = np.tile([10, 300, 10_000], 12)

    release = with_details(replace(release, model=replace(release.model, popularity=popularity)))

    assert weight(release, "A0", "9000") > 1.3 * weight(release, "A0", "20") > 0


def test_a_title_newer_than_the_corpus_is_not_held_to_be_obscure():
    old, new = (replace(NEW_A, item_id=str(year), title="", year=year) for year in (1900, 2100))

    release = with_details(shelf(old, new, year=2000))

    assert weight(release, "A0", "2100") > 2 * weight(release, "A0", "1900") > 0


def test_hundreds_of_unrated_titles_do_not_flood_the_list(monkeypatch):
    authors, rng = "ABCDEFGHIJKL", np.random.default_rng(1)
    crowd = (Item(f"new {a}{n}", "", 2100, authors=(a,)) for a in authors for n in range(20))
    release = shelf(*crowd, year=2000)
    people = [{f"{a}{rng.integers(3)}": 5 for a in rng.choice(list(authors), 9)} for _ in range(40)]

    def unrated_share():
        model = Recommender(with_details(release))
        picks = [pick for ratings in people for pick in model.recommend(ratings)]
        return np.mean([pick.item_id.startswith("new") for pick in picks])

    assert unrated_share() < 0.05
    monkeypatch.setattr(details, "_unrated_weight_scale", lambda *_: 1.0)
    assert unrated_share() > 0.5


def test_enriching_in_two_steps_is_the_same_as_in_one(tmp_path):
    whole = shelf(NEW_A, NEW_B)
    first = with_details(shelf(replace(NEW_A, authors=("C",)), replace(NEW_B, authors=())))

    second = with_details(replace(first, catalogue=whole.catalogue))

    assert stored(second, tmp_path / "a.qpk") == stored(with_details(whole), tmp_path / "b.qpk")


def test_the_size_of_a_block_changes_nothing(tmp_path, monkeypatch):
    release = shelf(NEW_A, NEW_B, *(Item(str(n), "", authors=("C", "D")) for n in range(5)))
    whole = stored(with_details(release), tmp_path / "a.qpk")

    monkeypatch.setattr(details_weights, "_BLOCK", 50)

    assert stored(with_details(release), tmp_path / "b.qpk") == whole


def cosines(field, *items):
    """Return those of the first item with the rest, in a catalogue that has one more."""
    terms = terms_of(Catalogue.of([*items, Item("other", "Other")]))[field]
    return (terms @ terms.T).toarray()[0, 1:-1].round(2).tolist()


def test_a_sequel_shares_its_stem_and_a_namesake_does_not():
    titles = ("Drive", "Drive 2", "The Drive: Again", "Drive II", "They Drive by Night", "Driver")

    found = cosines("stem", *(Item(title, title) for title in titles))

    assert [value > 0 for value in found] == [True, True, True, False, False]


def test_near_volumes_and_near_years_are_more_alike():
    items = [Item(str(n), f"T{n} (Tides, #{n})", 2000 + 3 * n) for n in (4, 5, 6, 12)]

    for field in ("volume", "year"):
        next_one, later, far = cosines(field, *items)
        assert next_one > later > far == 0


names = st.lists(st.sampled_from(["Ann", "ann", "Bo", "Çy", "李"]), max_size=2).map(tuple)
entries = st.builds(
    Item,
    st.just(""),
    st.sampled_from(["", "The Sea", "Sea (Tides, #1)", "Sky (Tides, #2)", "(#)"]),
    st.none() | st.sampled_from([-750, 1999, 2000, 32767]),
    genres=names,
    authors=names,
    cast=names,
    description=st.sampled_from(["", "a sea story", "!"]),
    votes=st.none() | st.integers(1, 2**32 - 1),
    average_rating=st.none() | st.floats(-10, 100),
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=40, deadline=None, derandomize=True, phases=[Phase.generate])
@given(st.lists(entries, min_size=1, max_size=9), st.integers(0, 9), st.integers(0, 99))
def test_any_catalogue_gives_a_valid_release_and_the_same_one_again(
    tmp_path_factory, items, rated, seed
):
    items = [replace(item, item_id=str(row)) for row, item in enumerate(items)]
    rng, rated = np.random.default_rng(seed), min(rated, len(items))
    pairs = [(str(a), str(b)) for a in range(rated) for b in range(a) if rng.random() < 0.6]
    release = partly_rated(items, {pair: rng.uniform(-0.2, 1) for pair in pairs}, rated)
    path = tmp_path_factory.mktemp("details") / "a.qpk"

    once = with_details(release)

    assert stored(with_details(once), path) == stored(once, path)
    assert once.model.taste is release.model.taste
    assert once.model.bias[:rated].tolist() == release.model.bias[:rated].tolist()
