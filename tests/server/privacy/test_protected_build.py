"""Protected releases, through the real commands."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from quietpick.client import Recommender
from quietpick.server.execution.pool import Pool
from quietpick.server.privacy import boundary
from quietpick.server.privacy.boundary import Boundary
from quietpick.shared.release.file import read_release, write_release
from quietpick.shared.release.model import Scale
from tests.support import made_release, ok, process, random_rows, server, table, write

ROWS = random_rows(0, people=1500, items=30)
LIKING = np.random.default_rng(0).choice([-1, 1], 1530)[1500:]  # as random_rows draws it
IDS = [f"i{n:03}" for n in range(30)]


def protected(corpus, *options):
    done = ok(server("build", corpus, "--out", "x.qpk", *options))
    return read_release(Path("x.qpk")), " ".join(done.out.split())


def catalogue(ids, path="titles.csv"):
    lines = [f"{key},Title {key},{n + 3},4.25" for n, key in enumerate(ids)]
    return write(path, "\n".join(["item_id,title,votes,average_rating", *lines]))


def same_taste(release):
    """Return the share of five picks that the same people like as the three items rated."""
    liked = [key for key, liking in zip(IDS, LIKING, strict=True) if liking == LIKING[0]]
    picks = Recommender(release).recommend(dict.fromkeys(liked[:3], 5), 5)
    return np.mean([pick.item_id in liked for pick in picks])


def test_a_build_is_protected_by_default_and_says_what_that_means():
    release, said = protected(table(ROWS))
    assert same_taste(release) == 1
    assert all(words in said for words in ("epsilon 4", "72%", "noisy threshold", "NDCG@10"))
    facts = server("inspect", "x.qpk", "--json").json
    assert (facts["epsilon"], facts["items"], facts["guarantee"]["delta"]) == (4, 30, 1e-6)
    assert not Path("keys").exists()


def test_each_build_draws_new_noise():
    one, other = (protected(table(ROWS), "--epsilon", 2)[0] for _ in range(2))
    assert one.about.guarantee.epsilon == 2
    assert one.about.guarantee.measurement != other.about.guarantee.measurement
    assert not np.array_equal(np.sort(one.model.bias), np.sort(other.model.bias))


def test_a_release_depends_on_the_corpus_only_through_the_boundary(monkeypatch):
    """Hand a build of other ratings the same noisy answers, and it writes the same bytes."""
    answers = {}

    def remembering(name, measure):
        def remembered(self, share, *given):
            if name in answers:
                self.budget.shares[name] = share
            else:
                answers[name] = measure(self, share, *given)
            return answers[name]

        return remembered

    for name, measure in list(vars(Boundary).items()):
        if not name.startswith("_"):
            monkeypatch.setattr(Boundary, name, remembering(name, measure))
    monkeypatch.setattr(boundary.secrets, "token_hex", lambda _: "same")
    dated = [(*row, 1_600_000_000 + n % 9 * 86400) for n, row in enumerate(ROWS)]
    first, _ = protected(table(dated), "--items", catalogue(IDS), "--epsilon", 10)
    assert "momentum" in first.model.columns
    assert len(answers) == 10
    other = [(f"q{n}", item, 100 - n % 9) for n in range(60) for item in ("secret", "i003", "a")]
    titles = catalogue(["secret", *IDS[::-1]])
    second, _ = protected(table(other), "--items", titles, "--epsilon", 10)
    assert second.digest == first.digest


def test_an_item_that_few_rated_is_named_only_by_a_public_catalogue():
    corpus = table([*ROWS, ("me", "listed", 5), ("me", "unlisted", 5)])
    titles = catalogue([*IDS, "listed", "unrated"])
    release, said = protected(corpus, "--items", titles)
    assert set(release.catalogue.rows) == set(IDS)
    assert (release.catalogue.item(0).votes, release.catalogue.item(0).average_rating) == (
        None,
    ) * 2
    assert "add --public-catalogue" in said

    release, said = protected(corpus, "--items", titles, "--public-catalogue")
    assert set(release.catalogue.rows) == {*IDS, "listed", "unrated"}
    assert release.catalogue.item(0).average_rating == 4.25
    assert "taken as public" in said


@pytest.mark.parametrize(
    ("convert", "options", "scale"),
    [
        (lambda r, n: r, [], Scale(1, 5, 1)),
        (lambda r, n: r - n % 2 / 2, [], Scale(0.5, 5, 0.5)),
        (lambda r, n: 2 * r - n % 2, [], Scale(1, 10, 1)),
        (lambda r, n: 20 * r - n % 17, [], Scale(0, 100, 1)),
        (lambda r, n: 5 * (r - 3) * (1 - n % 89 / 97), [], Scale(-10, 10, 0.2)),
        (lambda r, n: int(r > 3), [], Scale(0, 1, 0.25)),
        (lambda r, n: r + 1.5, ["--scale", "2-7"], Scale(2, 7, 0.5)),
    ],
)
def test_noisy_counts_choose_the_scale(convert, options, scale):
    rows = [(person, item, convert(r, n)) for n, (person, item, r) in enumerate(ROWS)]
    assert protected(table(rows), *options)[0].model.scale == scale


def test_a_few_odd_ratings_show_in_no_scale():
    release, said = protected(table([*ROWS, ("odd", "i000", 0.25), ("odder", "i000", 5.5)]))
    assert release.model.scale == Scale(1, 5, 1)
    assert "chose the scale 1 to 5." in said
    assert "5.5" not in said


def test_shards_that_hold_nobody_or_no_rating_do_no_harm(monkeypatch):
    monkeypatch.setattr(Pool, "part_bytes", 2**8)
    rows = [(p, key, 4 if p % 2 else -1, 10**9 + p) for p in range(20) for key in IDS]
    release, _ = protected(
        table(rows),
        "--unrated",
        -1,
        "--epsilon",
        1e6,
        "--items",
        catalogue(IDS),
        "--public-catalogue",
    )
    assert release.model.settings.mean == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("similarity", ["ridge", "cosine", "cooccurrence"])
def test_similarities_that_follow_from_the_sums_stay_available(similarity):
    release, _ = protected(table(ROWS), "--similarity", similarity, "--neighbours", 12)
    assert np.diff(release.model.affinity.starts).max() == 12
    assert same_taste(release) >= 0.6


def test_events_and_rankings_are_protected_too():
    events = write("e.csv", "user,item\n" + "".join(f"{p},{i}\n" for p, i, _ in ROWS))
    ranks = write("r.csv", "user,item,rank\n" + "".join(f"{p},{i},{6 - r}\n" for p, i, r in ROWS))
    for corpus, feedback in ((events, "events"), (ranks, "rankings")):
        release, _ = protected(corpus)
        assert (release.model.feedback, release.about.guarantee.epsilon) == (feedback, 4)
        assert same_taste(release) == 1


def test_a_memory_limit_changes_nothing_about_it():
    seeded = (
        "import numpy; from quietpick.server import cli\n"
        "from quietpick.server.privacy import noise\n"
        "noise.secure_generator = lambda: numpy.random.default_rng(0); cli.main()"
    )
    ok(process("python", "-c", seeded, "build", table(ROWS), "--out", "x.qpk", "--memory", "640M"))
    assert same_taste(read_release(Path("x.qpk"))) == 1


def test_a_small_corpus_gives_well_liked_items_and_is_told_so():
    rows = [(p, key, r) for p in range(40) for key, r in (("good", 5), ("bad", 1), ("fair", 3))]
    release, said = protected(table(rows), "--scale", "1-5")
    assert "too small for any personal signal" in said
    assert not len(release.model.affinity.weights)
    picks = Recommender(release).recommend({"fair": 5})
    assert [(pick.item_id, pick.evidence) for pick in picks] == [
        ("good", "not personal"),
        ("bad", "not personal"),
    ]


def test_even_one_person_can_be_published_with_a_public_catalogue():
    release, said = protected(table("ann A 4"), "--items", catalogue("AB"), "--public-catalogue")
    assert len(Recommender(release).recommend({})) == 2
    assert "too small" in said


def test_inspect_says_when_there_is_no_guarantee():
    release = made_release("AB")
    write_release(replace(release, about=replace(release.about, protected=True)), Path("old.qpk"))
    assert "no guarantee" in ok(server("inspect", "old.qpk")).out
    assert server("inspect", "old.qpk", "--json").json["epsilon"] is None


def test_the_noise_does_not_decide_whether_there_is_a_release():
    outcomes = []
    for people in range(7, 16, 2):  # the threshold is about 9 people
        corpus = table([(person, "A", 4) for person in range(people)])
        codes = {server("build", corpus, "--out", "x.qpk").code for _ in range(8)}
        assert len(codes) == 1
        outcomes += codes
    assert (outcomes[0], outcomes[-1]) == (1, 0)


def test_a_private_table_of_details_is_joined_only_by_published_ids():
    titles = write("titles.csv", "item_id,title,year\ni000,Tide,1999\nm99,Tide,1999\n")
    details = "item_id,title,year,keywords\ni000,Tide,1999,sea\nm99,Tide,1999,x\n,Tide,1999,y\n"
    corpus = table([*ROWS, ("me", "m99", 5)])
    release, said = protected(corpus, "--items", titles, "--details", write("d.csv", details))
    assert release.catalogue.item(release.catalogue.rows["i000"]).keywords == ("sea",)
    assert "2 rows that lack the id" in said


def test_the_accuracy_at_epsilon_four_has_a_floor(movielens):
    report = server("evaluate", movielens, "--protocol", "random", "--json").json
    ndcg = {row["method"]: row["ndcg"]["value"] for row in report["results"]}
    assert report["protected"]
    assert ndcg["default"] > max(0.19, 1.2 * ndcg["popularity"])
