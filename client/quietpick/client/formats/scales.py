"""Giving a scale to ratings whose file states none."""

from collections import Counter

from quietpick.client.formats.export import Export
from quietpick.shared.errors import ChoiceNeeded
from quietpick.shared.release.model import Scale

_USUAL = (
    *(Scale(1, 5), Scale(0.5, 5), Scale(0, 5)),
    *(Scale(1, 10), Scale(0, 10), Scale(0, 20), Scale(0, 100)),
)
_MANY_ZEROS = 3
"""Fewer zeros than this are no pattern, even if no other rating is as common."""


def with_scale(export: Export, scale: Scale, sure: bool = False) -> Export:
    """Put the ratings that have no scale on `scale`. Unless `sure`, they must look as if on it."""
    bare = {
        at: entry.rating
        for at, entry in enumerate(export.entries)
        if entry.rating is not None and entry.high is None
    }
    if not bare:
        return export
    low, high = min(bare.values()), max(bare.values())
    fitting = [usual for usual in _USUAL if usual.low <= low and high <= usual.high][:1]
    for at, rating in bare.items():
        if not scale.low <= rating <= scale.high:
            problem = f", {export.places[at]}: the rating is off the scale of {scale}. Correct it"
            raise _ask(export, f"{problem}, or give the table's own scale.", fitting)
    if not sure and fitting and fitting[0].high < scale.high:
        problem = f" states no scale, and no rating in it is over {fitting[0].high:g}."
        raise _ask(export, f"{problem} Say what the ratings are out of.", [*fitting, scale])
    ((commonest, count),) = Counter(bare.values()).most_common(1)
    if not sure and commonest == scale.low == 0 and count >= _MANY_ZEROS:
        problem = " states no scale, and its commonest rating is 0. Empty those cells if they mean"
        raise _ask(export, f"{problem} unrated, or else give the scale.", [scale])
    entries = [
        entry._replace(low=scale.low, high=scale.high) if at in bare else entry
        for at, entry in enumerate(export.entries)
    ]
    return export._replace(scale=scale, entries=entries)


def _ask(export: Export, problem: str, scales: list[Scale]) -> ChoiceNeeded:
    examples = [f"{scale.low:g}-{scale.high:g}" for scale in scales] or ["LOW-HIGH"]
    return ChoiceNeeded(f"{export.name}{problem} Nothing was imported.", "scale", examples)
