"""Giving a scale to ratings whose file states none."""

from quietpick.client.formats.export import Export
from quietpick.shared.errors import ChoiceNeeded
from quietpick.shared.release.model import Scale

_USUAL = (Scale(1, 5), Scale(0.5, 5), Scale(0, 5), Scale(1, 10), Scale(0, 10), Scale(0, 100))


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
    fitting = [f"{it.low:g}-{it.high:g}" for it in _USUAL if it.low <= low and high <= it.high]
    for at, rating in bare.items():
        if not scale.low <= rating <= scale.high:
            raise ChoiceNeeded(
                f"{export.name}, {export.places[at]}: the rating is off the scale of {scale}. "
                "Correct it, or give the table's own scale. Nothing was imported.",
                "scale",
                fitting[:1],
            )
    if not sure and scale.high > 5 and high <= scale.high / 2:
        raise ChoiceNeeded(
            f"{export.name} states no scale, and no rating in it is over half of {scale.high:g}. "
            "Say what the ratings are out of. Nothing was imported.",
            "scale",
            [*fitting[:1], f"{scale.low:g}-{scale.high:g}"],
        )
    entries = [
        entry._replace(low=scale.low, high=scale.high) if at in bare else entry
        for at, entry in enumerate(export.entries)
    ]
    return export._replace(scale=scale, entries=entries)
