"""Storing the user's own word on items: ratings, and places on the shelves."""

from collections.abc import Iterable, Sequence
from numbers import Real

from quietpick.client.entries import BY_HAND, SHELVES, Entry, Kind, State
from quietpick.client.errors import NothingStored
from quietpick.client.library.session import Session, now
from quietpick.client.results import Rating
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale


def checked(rating: object, scale: Scale) -> float:
    """Return a rating that is on the scale. The error does not quote one that is not."""
    if (
        isinstance(rating, Real)
        and not isinstance(rating, bool)
        and not rating < scale.low
        and rating <= scale.high
    ):
        return float(rating)
    raise UserError(f"A rating must be a number on the scale of {scale}. Nothing was changed.")


def rate(session: Session, item_ids: list[str], ratings: list[float]) -> list[Rating]:
    values = [checked(rating, session.installed.scale) for rating in ratings]
    return list(map(_rating, _record(session, Kind.RATED, item_ids, values), values))


def shelve(session: Session, kind: Kind, item_ids: list[str]) -> None:
    distinct = list(dict.fromkeys(item_ids))
    _record(session, kind, distinct, [None] * len(distinct))


def _record(
    session: Session, kind: Kind, item_ids: list[str], ratings: Sequence[float | None]
) -> list[Entry]:
    rows = list(map(session.installed.recommender.row, item_ids))
    anchors, replaced, made = session.installed.matcher.anchors(rows), [], []
    with session.rematched_transaction():
        for item_id, row, rating in zip(item_ids, rows, ratings, strict=True):
            anchor, earlier = anchors[row], session.store.current(item_id=item_id)
            is_rated = any(entry.kind is Kind.RATED and not entry.withdrawn for entry in earlier)
            if kind is Kind.WATCHLIST and is_rated:
                raise UserError(
                    f"You have rated {anchor.title}, so it cannot be {SHELVES[kind]}. "
                    "Clear that rating first."
                )
            entry = _latest(session, Entry(kind, anchor, rating), earlier)
            made.append(entry._replace(state=State.CHOSEN, item_id=item_id, anchor=anchor))
            replaced += _by_hand(earlier, kind)
        return session.change(replaced, made)


def rate_unlisted(session: Session, title: str, rating: float) -> Rating:
    from quietpick.client.library.lookup import unlisted

    rating, reference = checked(rating, session.installed.scale), unlisted(title)
    if reference is None:
        raise UserError(
            "A title that the catalogue lacks needs its year or its author, so that it can be "
            'found later: "Title (2026)" or "Title by Author".'
        )
    with session.rematched_transaction():
        typed = session.store.current(source=BY_HAND)
        earlier = [entry for entry in typed if entry.reference == reference]
        entry = _latest(session, Entry(Kind.RATED, reference, rating), earlier)
        (entry,) = session.change(_by_hand(earlier, Kind.RATED), session.rematcher.rematch([entry]))
    return _rating(entry, rating)


def _rating(entry: Entry, rating: float) -> Rating:
    return Rating(entry.item_id, entry.reference.title, entry.reference.year, rating, entry.at)


def _by_hand(entries: list[Entry], kind: Kind) -> list[Entry]:
    return [entry for entry in entries if entry.kind is kind and entry.source == BY_HAND]


def _latest(session: Session, entry: Entry, earlier: list[Entry]) -> Entry:
    """What is said now wins, even over an export whose dates run ahead of our clock."""
    scale, moment = session.installed.scale, now()
    if entry.rating is not None:
        entry = entry._replace(low=scale.low, high=scale.high)
    return entry._replace(
        at=max([moment, *(other.at or other.stored for other in earlier)]),
        source=BY_HAND,
        stored=moment,
        revision=1 + max((other.revision for other in earlier), default=0),
    )


def withdraw(session: Session, kind: Kind, item_ids: Iterable[str]) -> None:
    """Take items off a shelf, or clear their ratings. Importing a file again restores neither."""
    with session.rematched_transaction():
        marked, before = set(session.history().marked(kind)), []
        for item_id in dict.fromkeys(item_ids):
            if item_id not in marked:
                title = session.installed.item(item_id).title
                raise NothingStored(f"{title} is not {SHELVES.get(kind, 'rated')}.")
            before += session.store.entries(kind=kind, item_id=item_id, withdrawn=False)
        imported = (entry for entry in before if entry.source != BY_HAND)
        session.change(before, [entry._replace(withdrawn=True) for entry in imported])
    session.store.scrub()
