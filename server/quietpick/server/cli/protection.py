"""What a release's protection means and costs, in plain words."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from quietpick.server.privacy.settings import DELTA, THRESHOLD_DELTA, Privacy
from quietpick.server.site.schedule import RELEASES_A_YEAR, YEARLY_EPSILON

if TYPE_CHECKING:
    from quietpick.server.build import Built
    from quietpick.server.corpus.ratings import Corpus

EXACT_AND_PRIVATE = (
    "This report is exact: it comes from the ratings without noise, and no guarantee covers it. "
    "Keep it as private as the corpus."
)

_KEPT = (
    (350, "under two thirds"),
    (3500, "two fifths to five sixths"),
    (15_000, "three fifths or more"),
    (float("inf"), "three quarters or more"),
)
"""The share of NDCG@10 that is left, for people times mu under each bound. See docs/privacy.md."""


@dataclass(frozen=True)
class ScheduledPrivacy(Privacy):
    """Protection whose epsilon was chosen to suit a release `every` week, month or quarter."""

    every: str = "quarter"


def explain_protection(
    built: "Built", privacy: Privacy, corpus: "Corpus", listed: int
) -> list[str]:
    """Return paragraphs for the operator. The catalogue has `listed` items."""
    from quietpick.server.privacy.accounting import membership_bound

    guarantee, model = built.release.about.guarantee, built.release.model
    assert guarantee
    meaning = (
        "The release would be nearly the same with or without any one person and all of their "
        "ratings. Shown one of each, nobody could tell which is which more than "
        f"{membership_bound(guarantee.mu):.0%} of the time, whatever else they knew; a coin gets "
        "50%. Each new build that you publish adds to that. The counts of what was read are "
        "exact, and for you alone."
    )
    if len(model.affinity.weights):
        kept = _kept(built.people * guarantee.mu)
        cost = (
            f"With {built.people:,} people at epsilon {privacy.epsilon:g}, expect {kept} of the "
            "accuracy (NDCG@10) that --public-data would give. `evaluate` measures it."
        )
    else:
        cost = (
            f"With {built.people:,} people at epsilon {privacy.epsilon:g}, the corpus is too small "
            "for any personal signal to stand out of the noise. The release offers well-liked "
            "items, and is personal only as far as the catalogue's details go. More people would "
            "change that. If the ratings are public, add --public-data."
        )
    paragraphs = [meaning, cost, _items(built, privacy, listed, len(corpus.ids))]
    if isinstance(privacy, ScheduledPrivacy):
        paragraphs.append(_schedule(privacy, built.people, guarantee.mu))
    if not corpus.declared:
        paragraphs.append(
            f"Noisy counts chose the scale {model.scale}. From your next release on, give your "
            "site's scale with --scale, which leaves more of the privacy budget for the model."
        )
    return paragraphs


def _kept(size: float) -> str:
    return next(words for bound, words in _KEPT if size < bound)


def _schedule(privacy: ScheduledPrivacy, people: int, mu: float) -> str:
    from quietpick.server.privacy.accounting import mu_for

    usual = mu_for(Privacy.epsilon, DELTA - THRESHOLD_DELTA)
    return (
        f"A release every {privacy.every} makes up to {RELEASES_A_YEAR[privacy.every]} in 365 "
        f"days, which fit the yearly limit of {YEARLY_EPSILON:g} at epsilon {privacy.epsilon:g} "
        f"each. That costs {usual / mu:.1f} times the noise of the default, epsilon "
        f"{Privacy.epsilon:g}: your {people:,} people give about the accuracy that "
        f"{round(people * mu / usual):,} would give there. `evaluate --every {privacy.every}` "
        "measures it. To add new titles between rarer builds, use `extend`, which is free."
    )


def _items(built: "Built", privacy: Privacy, listed: int, rated: int) -> str:
    if privacy.public_catalogue:
        return (
            "The catalogue was taken as public, so all of its titles are in the release. Any "
            "other item had to pass a noisy threshold."
        )
    passed = len(built.release.catalogue) - (built.extended.added if built.extended else 0)
    chosen = f"{passed:,} of the {rated:,} rated items passed a noisy threshold, and only those "
    if not listed:
        return chosen + (
            "are named. With a catalogue that does not depend on the ratings (--items and "
            "--public-catalogue), users could rate and be offered all of its titles."
        )
    return chosen + (
        "are named: the catalogue was taken as private, since it may have been cut to the rated "
        "titles. If it was not, add --public-catalogue, and users can rate and be offered all "
        f"{listed:,}."
    )
