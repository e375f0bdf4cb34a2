"""Sentences that the commands and the page both say. None names an option or a command."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

from quietpick.client import Explanation, Pick, Reason, Replay
from quietpick.client.results import Row
from quietpick.shared.release.catalogue import Item
from quietpick.shared.titles.reference import dated
from quietpick.shared.titles.volumes import without_series

# In these tables, {maker} is an author or a director, and {works} are books or titles.
_MERITS = {
    "maker": "By {a_maker} whose work you know",
    "new for you": "New, and you often choose new {works}",
    "new": "New",
    "hit": "Much liked lately",
    "loved": "Widely loved",
    "history": "Often chosen by people with a history like yours",
    "popular": "Popular",
    "well liked": "Well liked by those who know it",
    "cast": "Has actors whose work you know",
    "genres": "In genres that you often choose",
    "": "Little is known of how it would suit you",
}
_SIGNALS = {
    "rating": "How much you would probably like it",
    "affinity": "How strongly your history points to it",
    "co_ratings": "How strongly your history points to it",
    "makers": "You know its {maker}'s work",
    "cast": "You know its cast",
    "latest_cast": "You know its cast",
    "genres": "How often you choose its genres",
    "era": "How often you choose {works} of its time",
    "usual_age": "How often you choose {works} of its time",
    "new": "It is new",
    "not_yet_out": "It may not be out yet",
    "momentum": "How much people have chosen it lately",
    "lateness": "How early or late people come to it",
    "acclaim": "How well others like it, or are likely to",
    "fame_of_makers": "How well known its {maker} is",
    "famous": "You have surely heard of it already",
    "raters": "How much is known of it",
    "unrated": "How much is known of it",
    "size_of_cast": "How much is known of it",
    "number_of_genres": "How much is known of it",
    "reach_of_genres": "How widely its genres are known",
    "anonymous": "How much is known of it",
    "unknown": "How much is known of it",
    "about": "How well it fits your words",
    "like": "How like the titles that you named it is",
    "novelty": "You asked for less famous {works}",
    "fresh": "This week's luck",
}
"""Signals that have the same words are shown as one."""
_ABSENCES = {
    "rated": "you have rated it",
    "seen": "you have already had it",
    "excluded": "you ruled it out, or a title that you have yet to review may be this one",
    "series": "you have had its parts, or its series starts with a volume that is not listed",
}
_TOO_SMALL_TO_SHOW = 0.005
_FEW_HITS = 10  # with fewer in both lists together, either may lead by chance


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


def full_name(titled: Item | Row) -> str:
    """Name an item or a row fully enough to tell it from its namesakes."""
    by = maker(titled) if isinstance(titled, Item) else titled.by
    return dated(titled.title, titled.year) + (f" by {by}" if by else "")


def _listed(texts: Sequence[str], last: str = " and ") -> str:
    return last.join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def _with_nouns(text: str, books: bool) -> str:
    if books:
        return text.format(maker="author", a_maker="an author", works="books")
    return text.format(maker="director", a_maker="a director", works="titles")


def _titles(reasons: Sequence[Reason]) -> str:
    """List titles with what they share with the pick, which is said once if it is all the same."""
    titles = [without_series(reason.title) for reason in reasons]
    shared = [reason.shared for reason in reasons]
    if len(shared) > 1 and shared[0] and len(set(shared)) == 1:
        return f"{_listed(titles)} (each: {shared[0]})"
    pairs = zip(titles, shared, strict=True)
    return _listed([f"{title} ({note})" if note else title for title, note in pairs])


def _because(answer: Pick | Explanation, books: bool) -> str:
    """Say "you liked A and B, and Sam watched C"; or nothing, if the history gives no reason."""
    had, wanted = ("read", "read") if books else ("watched", "see")
    if answer.predicted is None and not books:  # such a catalogue may hold anything
        had, wanted = "chose", "try"
    clauses: dict[str, list[Reason]] = {}
    for reason in answer.because:
        want = f"{'wants' if reason.whose else 'want'} to {wanted}"
        if verb := {"rated": "liked", "seen": had, "watchlist": want}.get(reason.source):
            clauses.setdefault(f"{reason.whose or 'you'} {verb}", []).append(reason)
    return _listed([f"{start} {_titles(own)}" for start, own in clauses.items()], ", and ")


def _sentences(answer: Pick | Explanation, books: bool) -> list[str]:
    named = [reason for reason in answer.because if reason.source == "named"]
    sentences = [f"Like {_titles(named)}"] if named else []
    if because := _because(answer, books):
        sentences.append(f"Because {because}")
    elif answer.merit or not named:
        sentences.append(_with_nouns(_MERITS[answer.merit], books))
    return sentences


def grounds(pick: Pick, books: bool) -> str:
    """Say why a pick is offered, in a sentence or a few. The last has no full stop."""
    sentences = _sentences(pick, books)
    if pick.matched:
        words = _listed([f'"{word}"' for word in pick.matched])
        sentences = [f"Matches {words}", *(sentences if pick.because or pick.merit else ())]
    if pick.leads_to:
        sentences.insert(0, f"Leads to {pick.leads_to}")
    return ". ".join(sentences)


def nothing_to_pick(about: str = "", alike: bool = False) -> str:
    """Say why a list is empty. It was to be `about` some words, or `alike` to some titles."""
    if about.strip():
        return f'Nothing that is left fits "{about.strip()}". Try other words, or ask for less.'
    if alike:
        return "Nothing that is left is known to be like that. Try another title, or ask for less."
    return "Nothing is left to pick. Loosen the filters."


def verdict(answer: Explanation, high: float, books: bool) -> str:
    """Say where an item stands in the list and why, and how the user is likely to rate it."""
    name = dated(answer.title, answer.year)
    if answer.place is None:
        next_volume = f"its series comes in order, and {answer.after} is next"
        why = next_volume if answer.after else _ABSENCES[answer.absent]
        sentences = [f"{name} is not in your list, because {why}"]
    else:
        sentences = [f"{name} is number {answer.place:,} in your list"]
        if because := _because(answer, books):
            sentences[0] += f", partly because {because}"
        else:
            sentences += _sentences(answer, books)
    if answer.predicted is not None and answer.absent != "rated":
        sentences.append(f"You would probably give it {answer.predicted:.1f} out of {high:g}")
    return ". ".join(sentences) + "."


def signal_rows(answer: Explanation, books: bool) -> list[tuple[str, float]]:
    """Name what each signal added to an item's score, or took from it, largest first."""
    sums: dict[str, float] = {}
    for signal, added in answer.signals:
        words = _with_nouns(_SIGNALS[signal], books)
        sums[words] = sums.get(words, 0) + added
    rows = [(words, added) for words, added in sums.items() if abs(added) >= _TOO_SMALL_TO_SHOW]
    return sorted(rows, key=lambda row: -row[1])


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
    if replay.found + replay.found_by_popularity < _FEW_HITS:
        lines[0] += " With so few, the difference may well be chance."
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
