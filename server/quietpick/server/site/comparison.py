"""Holding a release against the site's last one, to catch a cut corpus or the wrong file."""

from typing import NamedTuple

import numpy as np

from quietpick.shared.errors import SettingError
from quietpick.shared.release.about import Guarantee
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Knowledge

_MUCH_SMALLER = 2 / 3  # a corpus that is cut in half is caught, and a clean-up is not
# Protected builds of one corpus were seen to differ by two fifths in what rests on noisy counts,
# and on a few hundred people by some ten items and by thousands of ratings and weights.
_MUCH_SMALLER_IF_NOISY = 1 / 2
_STRAY_ITEMS = 10
_STRAY_CELLS = 3000
_USUAL_MU = 0.84  # those figures are for epsilon 4, and grow with the noise's variance
_RELATED = 1 / 2  # the share of the smaller catalogue that must be in the other

_EXPOSES = "would expose the contributors: it lacks the protection that the last one has"
_CHARGED = (
    " This verdict rests on the release's noisy counts, so it was charged to the privacy account. "
    "Publishing this same file costs no more, but another build does."
)


class Size(NamedTuple):
    """`ratings` is what the items' coarse popularity implies; a release holds no count."""

    items: int
    rated_items: int
    ratings: int
    weights: int

    def __str__(self) -> str:
        return (
            f"{self.items:,} items, {self.rated_items:,} of them rated, "
            f"about {self.ratings:,} ratings and {self.weights:,} weights"
        )


class MuchSmaller(SettingError):
    """A release is much smaller than the last. In a protected one, the noise may be the cause."""


def check_follows(last: Release, new: Release) -> None:
    """Refuse a release that is much smaller than the last, unrelated to it, or less protected."""
    before, after, common = _size(last), _size(new), _in_common(last, new)
    noisy = new.about.guarantee is not None
    least = [size * _expected_share(last, new) for size in _least(before, new.about.guarantee)]
    error, advice = SettingError, "Check the corpus and the site; if this is meant, add {force}."
    if common < _RELATED * (min(before.items, after.items) - _STRAY_ITEMS * noisy):
        cause = f"seems to be of another catalogue: the two have {common:,} items in common"
    elif _protection(new) < _protection(last):
        cause = _EXPOSES
    elif any(size < bound for size, bound in zip(after, least, strict=True)):
        error, cause = (
            MuchSmaller,
            "is much smaller than the last one, as if its corpus were cut short",
        )
        advice += _CHARGED * noisy
    else:
        return
    figures = f"  Last: {before}\n  This: {after}"
    raise error(f"This release {cause}.\n{figures}\nNothing was published.", advice)


def check_protected(new: Release) -> None:
    """Refuse an unprotected release, where the last one is gone but was protected."""
    if new.about.guarantee is None:
        raise SettingError(
            f"This release {_EXPOSES}. Nothing was published.",
            "Check the release and the keys; if this is meant, add {force}.",
        )


def _expected_share(last: Release, new: Release) -> float:
    """Return how much of the last release's size is to be expected if the new has more noise."""
    before, after = last.about.guarantee, new.about.guarantee
    return min(after.mu / before.mu, 1) ** 3 if before and after else 1


def _least(last: Size, guarantee: Guarantee | None) -> list[float]:
    if guarantee is None:
        return [_MUCH_SMALLER * size for size in last]
    noise = max(_USUAL_MU / guarantee.mu, 1) ** 2
    return [
        _MUCH_SMALLER * last.items - _STRAY_ITEMS * noise,
        _MUCH_SMALLER_IF_NOISY * last.rated_items - _STRAY_ITEMS * noise,
        _MUCH_SMALLER_IF_NOISY * last.ratings - _STRAY_CELLS * noise,
        _MUCH_SMALLER * last.weights - _STRAY_CELLS * noise,
    ]


def _protection(release: Release) -> int:
    return release.about.protected + (release.about.guarantee is not None)


def _size(release: Release) -> Size:
    model = release.model
    levels = model.popularity[model.knowledge >= Knowledge.THIN].astype(float)
    ratings = float(f"{np.exp2((levels - 0.5) / 2).sum():.2g}")  # two levels for each doubling
    weights = sum(len(layer.weights) for name, layer in model.layers.items() if name != "details")
    return Size(len(release.catalogue), len(levels), int(ratings), weights)


def _in_common(last: Release, new: Release) -> int:
    """Count by title, as unrelated catalogues share ids; an item with no title goes by its id."""
    old_titles, titles = (release.catalogue.columns["title"].tolist() for release in (last, new))
    old, known = dict(zip(last.catalogue.rows, old_titles, strict=True)), set(old_titles)
    return sum(
        title in known or (key in old and key in (title, old[key]))
        for key, title in zip(new.catalogue.rows, titles, strict=True)
    )
