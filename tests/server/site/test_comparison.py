"""Releases that should not go out."""

import shutil
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest

from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Item
from tests.server.site.releases import protected, publishing
from tests.support import built, made_release, ok, random_rows, server, table


def release(items=40, linked=20, title="Film {}", first_id=0):
    listed = [Item(str(first_id + n), title.format(n)) for n in range(items)]
    pairs = combinations([item.item_id for item in listed[:linked]], 2)
    return made_release(listed, dict.fromkeys(pairs, 0.5))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"items": 20}, ("much smaller", "Last: 40 items", "This: 20 items")),
        ({"linked": 10}, ("much smaller", "380 weights", "90 weights")),
        ({"title": "Book {}"}, ("another catalogue", "0 items in common", "Last: ", "This: ")),
    ],
)
def test_a_much_smaller_or_unrelated_release_needs_force(change, words):
    ok(publishing(release=release()))
    before = Path("site/metadata/timestamp.json").read_bytes()
    assert publishing(release=release(**change)).refused("--force", *words)
    assert Path("site/metadata/timestamp.json").read_bytes() == before
    ok(publishing(None, "--force", release=release(**change)))


@pytest.mark.parametrize(
    "change", [{"items": 400}, {"items": 36, "linked": 19}, {"first_id": 500}, {"title": "{}"}]
)
def test_growth_a_clean_up_new_ids_and_lost_titles_pass(change):
    ok(publishing(release=release()))
    ok(publishing(release=release(**change)))


def test_a_corpus_cut_in_half_is_caught_though_its_items_are_all_there():
    rows = random_rows(0, people=200)
    ok(server("publish", built(table(rows)), "--site", "site"))
    cut = built(table(rows[: len(rows) // 2]))
    assert server("publish", cut, "--site", "site").refused("cut short", "This: 25 items")


def test_a_protected_release_may_shrink_by_its_noise_and_no_more():
    ok(publishing(protected(0), release=release(150, linked=150)))
    assert publishing(protected(1), release=release(150, linked=100)).refused("much smaller")
    ok(publishing(protected(1), release=release(150, linked=115)))


def test_a_site_does_not_lose_its_protection_by_accident():
    ok(publishing(protected(0)))
    for about in (About(1), About(1, protected=True)):
        assert publishing(about).refused("expose the contributors")


def test_a_personal_release_is_never_published():
    assert publishing(replace(About(1), personal=True), "--force").refused("personal use")
    assert not Path("site").exists()


def test_a_deleted_site_does_not_lose_its_protection_either():
    ok(publishing(protected(0)))
    shutil.rmtree("site")
    assert publishing(About(1)).refused("expose the contributors", "--force")
    ok(publishing(About(1), "--force"))


def test_building_until_a_release_passes_is_charged_for_each_try():
    ok(publishing(protected(0), release=release(150, linked=150)))
    assert publishing(protected(1), release=release(150, linked=20)).refused("was charged")
    assert "from 3 measurements" in ok(publishing(protected(2), release=release(150, 150))).out


def test_a_release_with_more_noise_may_be_smaller():
    ok(publishing(protected(0), release=release(150, linked=150)))
    ok(publishing(protected(1, epsilon=1), release=release(150, linked=20)))


def test_a_file_that_a_popular_host_would_refuse_is_named():
    assert "Cloudflare" not in ok(publishing()).out
    with Path("site/video.mp4").open("wb") as file:
        file.truncate(26 << 20)
    said = " ".join(ok(publishing()).out.split())
    assert "video.mp4 has 26.0 MiB" in said
    assert ("Cloudflare Pages (25 MiB)" in said, "GitHub" in said) == (True, False)
