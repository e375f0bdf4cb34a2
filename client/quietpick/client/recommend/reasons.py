"""What can truthfully be said of a pick: the titles that it is clearly like, or else its merit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quietpick.client.recommend.lists import PickList
from quietpick.client.recommend.picks import Evidence, Merit, Reason
from quietpick.shared.release.model import Rows
from quietpick.shared.scoring.facts import year_of
from quietpick.shared.scoring.likeness import ALIKE, CLEARLY_ALIKE, Likeness, Ties
from quietpick.shared.scoring.profile import Mask, Profile

_NEW_YEARS = 2  # a title of this year or of the last is new
_KEEN_APPETITE = 0.25  # the share of new titles at which someone "often" chooses them
_HIT = 1.0  # the momentum of a title that was rated e times as much as usual
_LOVED = 0.25  # a bias, in spreads
_STRONG_VOTE = 0.2  # as a share of the person's best affinities
_FAVOURED_GENRES = 0.2  # a mean log lift


class Grounds(NamedTuple):
    """As in a `Pick`."""

    because: list[Reason]
    evidence: Evidence
    merit: Merit


def grounds_of(picks: PickList, names: Sequence[str], rows: Rows, most: int) -> list[Grounds]:
    """Return the grounds for each of `rows`. `names` are those of the list's people.

    Besides the named items, each person gives at most `most` reasons.
    """
    likeness = picks.scoring.likeness
    reasons: list[dict[int, Reason]] = [{} for _ in rows]

    def add(ties: Ties, source: Profile | None, whose: str, most: int) -> None:
        given = [0] * len(rows)
        order = np.argsort(-ties.strengths, kind="stable")
        for place, other, strength in zip(*(part[order].tolist() for part in ties), strict=True):
            if given[place] < most and other not in reasons[place]:
                given[place] += 1
                told = source.told(other).value if source else "named"
                reason = _reason(picks, likeness, int(rows[place]), other, strength)
                reasons[place][other] = reason._replace(source=told, whose=whose)

    if len(picks.named):
        ties = likeness.of(picks.named, ALIKE, _marked(picks, rows))
        place_of = {row: place for place, row in enumerate(rows.tolist())}
        places = np.array([place_of[row] for row in ties.others.tolist()], np.intp)
        add(Ties(places, picks.named[ties.places], ties.strengths), None, "", len(picks.named))
    for profile, name in zip(picks.profiles, names, strict=True) if picks.personal else ():
        chosen = _marked(picks, profile.voters.rows[profile.voters.chosen])
        add(likeness.of(rows, CLEARLY_ALIKE, chosen), profile, name, most)
    return [
        Grounds(list(because.values()), *_support(picks, row))
        for because, row in zip(reasons, rows.tolist(), strict=True)
    ]


def _marked(picks: PickList, rows: Rows) -> Mask:
    marked = np.zeros(picks.scoring.facts.items, bool)
    marked[rows] = True
    return marked


def _reason(picks: PickList, likeness: Likeness, row: int, other: int, strength: float) -> Reason:
    columns = picks.scoring.release.catalogue.columns
    shared = likeness.in_common(row, other)
    return Reason(columns["item_id"][other], columns["title"][other], strength, shared=shared)


def _support(picks: PickList, row: int) -> tuple[Evidence, Merit]:
    """A group's pick rests on the best evidence that any of them has, and on a merit for all."""
    if not picks.personal:
        by_ratings = picks.profiles[0].by_ratings[row] > 0
        return Evidence.PERSONAL if by_ratings else Evidence.DETAILS, Merit.NONE
    evidence = min((_evidence(each, row) for each in picks.profiles), key=list(Evidence).index)
    merits = [_merits(profile, row) for profile in picks.profiles]
    shared = (merit for merit in Merit if all(own[merit] for own in merits))
    return evidence, next(shared)


def _evidence(profile: Profile, row: int) -> Evidence:
    if profile.affinity[row] > 0 and profile.by_ratings[row] >= profile.by_details[row]:
        return Evidence.PERSONAL
    if profile.affinity[row] > 0 or any(profile.signal(name, row) for name in ("makers", "cast")):
        return Evidence.DETAILS
    is_guess = profile.points_to_anything and not _is_hit(profile, row)
    return Evidence.WEAK if is_guess else Evidence.NOT_PERSONAL


def _is_hit(profile: Profile, row: int) -> bool:
    return profile.situation["current"] * profile.signal("momentum", row) >= _HIT


def _merits(profile: Profile, row: int) -> dict[Merit, bool]:
    """Say which statements are true of an item, for one person."""
    facts, year = profile.facts, profile.facts.catalogue.year(row)
    new = bool(year and profile.now and 0 <= int(year_of(profile.now)) - year < _NEW_YEARS)
    loved = facts.rated[row] and profile.signal("acclaim", row) >= _LOVED
    known = facts.rated[row] and facts.well_known[row]
    return {
        Merit.MAKER: profile.signal("makers", row) > 0,
        Merit.NEW_FOR_YOU: new and profile.appetite >= _KEEN_APPETITE,
        Merit.NEW: new,
        Merit.HIT: _is_hit(profile, row),
        Merit.LOVED: bool(known and loved),
        Merit.HISTORY: profile.shares_by_ratings[row] >= _STRONG_VOTE,
        Merit.POPULAR: bool(known),
        Merit.WELL_LIKED: bool(loved),
        Merit.CAST: profile.signal("cast", row) > 0,
        Merit.GENRES: profile.signal("genres", row) >= _FAVOURED_GENRES,
        Merit.NONE: True,
    }
