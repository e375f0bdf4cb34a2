"""Sentences that the commands and the page both say. None names an option or a command."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

from quietpick.client import Explanation, Pick, Reason, Replay
from quietpick.client.results import Row
from quietpick.shared.release.catalogue import Item
from quietpick.shared.titles.reference import dated

_FILM_VERBS = {"rated": "you rated", "seen": "you watched", "watchlist": "you want to see"}
_BOOK_VERBS = {"rated": "you rated", "seen": "you read", "watchlist": "you want to read"}
_ABSENCES = {
    "rated": "you have rated it",
    "seen": "you have already had it",
    "excluded": "you hid it, or a title that you have yet to review may be this one",
    "series": "you have had its parts, or its series starts with a volume that is not listed",
}
_IN_A_SENTENCE = 3


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def day(seconds: float | None) -> str | None:
    return None if seconds is None else _date(seconds // 86400)


@lru_cache(2**14)
def _date(days: float) -> str:
    return (date(1970, 1, 1) + timedelta(days)).isoformat()


def maker(item: Item) -> str:
    """Name the first author or director."""
    return "".join((item.authors or item.directors)[:1])


def full_name(it: Item | Row) -> str:
    """Name an item or a row fully enough to tell it from its namesakes."""
    by = maker(it) if isinstance(it, Item) else it.by
    return dated(it.title, it.year) + (f" by {by}" if by else "")


def because(reasons: Sequence[Reason], books: bool, verb: str = "") -> str:
    """Say "you rated A; B, and you watched C". A `verb` stands for all of them."""
    verbs, titles = _BOOK_VERBS if books else _FILM_VERBS, dict[str, list[str]]()
    for it in reasons:
        shared = f" ({it.shared})" if it.shared else ""
        titles.setdefault(verb or verbs[it.source], []).append(it.title + shared)
    clauses = [f"{verb} {'; '.join(each)}" for verb, each in titles.items()]
    return ", and ".join(filter(None, [", ".join(clauses[:-1]), *clauses[-1:]]))


def grounds(pick: Pick, books: bool, verb: str = "") -> str:
    """Say in a line what a pick's place rests on."""
    if pick.because:
        line = f"{'' if verb else 'because '}{because(pick.because, books, verb)}"
    elif pick.evidence == "weak":
        line = "weak evidence: placed by its predicted rating alone"
    elif pick.evidence == "not personal":
        line = f"not personal: {'liked lately' if pick.score else 'well liked'} by others"
    else:
        line = "in keeping with your history as a whole"
    if pick.evidence == "details":
        line = f"from its details, not its ratings: {line}"
    return f"leads to {pick.leads_to}: {line}" if pick.leads_to else line


def verdict(answer: Explanation, high: float, books: bool) -> str:
    """Say where an item stands in the list and why, and how the user is likely to rate it."""
    name = dated(answer.title, answer.year)
    reasons = because(answer.because[:_IN_A_SENTENCE], books)
    if answer.place is None:
        why = (
            f"its series comes in order, and {answer.after} is next"
            if answer.after
            else _ABSENCES[answer.absent]
        )
        place = f"{name} is not in your list, because {why}."
    else:
        why = (
            f"mostly because {reasons}" if reasons else "though nothing that you liked points to it"
        )
        place = f"{name} is number {answer.place:,} in your list, {why}."
    if answer.evidence == "details":
        place += " That rests on the details of the titles, and not on ratings."
    if answer.predicted is None:
        return place
    return f"{place} You would probably give it {answer.predicted:.1f} out of {high:g}."


_SIGNALS = {
    "affinity": "What people with a history like yours chose",
    "rating": "The rating that you would probably give it",
    "momentum": "How much it was being rated lately",
}


def signal_rows(answer: Explanation, books: bool) -> list[tuple[str, float]]:
    """Name what each signal added to an item's score, or took from it, largest first."""
    ranked = sorted(answer.signals, key=lambda contribution: -contribution.added)
    return [(_SIGNALS[signal], added) for signal, added in ranked]


def replay_lines(replay: Replay) -> list[str]:
    """Say how well the picks and the predicted ratings would have foretold a person's history."""
    if not replay.cuts:
        return [
            "Your history is too short to tell. This needs at least 15 dated ratings of titles in "
            "the catalogue, and more on a later day."
        ]
    lines = [
        f"Your history was replayed from {counted(replay.cuts, 'day')} in its past. Of the "
        f"{counted(replay.liked, 'title')} that you went on to like, {replay.found:,} had been "
        f"among your 20 picks. A list of the 20 most popular had {replay.found_by_popularity:,}."
    ]
    if replay.error is not None:
        lines.append(
            f"Predicted ratings were typically off by {replay.error:.2f}. Guessing your own "
            f"average would have been off by {replay.error_of_average:.2f}."
        )
    if replay.knew_future:
        lines.append(
            "This release was built from ratings that are later than those days, so it already "
            "knew what would be liked. That flatters both lists."
        )
    return lines
