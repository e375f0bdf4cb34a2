"""Storing the user's own word on items: ratings, and places on the shelves."""

import time
from collections.abc import Iterable, Sequence
from numbers import Real

from quietpick.client.entries import BY_HAND, SHELVES, Entry, Kind, State
from quietpick.client.errors import NothingStored
from quietpick.client.library.session import Session
from quietpick.client.results import Rating, Saved
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale


def checked(rating: object, scale: Scale) -> float:
    """Return a rating that is on the scale. The error does not quote one that is not."""
    if (
        isinstance(rating, Real)
        and not isinstance(rating, bool)
        and not (rating < scale.low)
        and rating <= scale.high
    ):
        return float(rating)
    raise UserError(f"A rating must be a number on the scale of {scale}. Nothing was changed.")


def shelf_named(name: str) -> Kind:
    if name not in list(SHELVES):
        raise UserError(f"A shelf is one of: {', '.join(SHELVES)}.")
    return Kind(name)


def rate(session: Session, item_ids: list[str], ratings: list[float]) -> list[Rating]:
    values = [checked(rating, session.installed.scale) for rating in ratings]
    entries = _record(session, Kind.RATED, item_ids, values)
    return list(map(_rating, entries, values))


def shelve(session: Session, kind: Kind, item_ids: list[str]) -> None:
    _record(session, kind, item_ids, [None] * len(item_ids))


def _record(
    session: Session, kind: Kind, item_ids: list[str], ratings: Sequence[float | None]
) -> list[Entry]:
    rows = list(map(session.installed.recommender.row, item_ids))
    anchors, store, made = session.installed.matcher.anchors(rows), session.store, []
    with session.in_step():
        for key, row, rating in zip(item_ids, rows, ratings, strict=True):
            anchor, earlier = anchors[row], list(store.entries(item_id=key, removed=None))
            if kind is Kind.WATCHLIST and any(entry.kind is Kind.RATED for entry in earlier):
                raise UserError(
                    f"You have rated {anchor.title}, so it cannot be "
                    f"{SHELVES[kind]}. Forget it first."
                )
            entry = _in_place_of(session, earlier, Entry(kind, anchor, rating))
            made.append(entry._replace(state=State.CHOSEN, item_id=key, anchor=anchor))
            store.save(made[-1:])
    return made


def rate_unlisted(session: Session, title: str, rating: float) -> Rating:
    from quietpick.client.library.lookup import unlisted
    from quietpick.client.library.settling import settle

    rating, reference = checked(rating, session.installed.scale), unlisted(title)
    if reference is None:
        raise UserError(
            "A title that the catalogue lacks needs its year or its author, so that a later "
            'release can find it: "Title (2026)" or "Title by Author".'
        )
    with session.in_step():
        earlier = [e for e in session.store.entries(source=BY_HAND) if e.reference == reference]
        entry = _in_place_of(session, earlier, Entry(Kind.RATED, reference, rating))
        (entry,) = settle(session.installed.matcher, [entry])
        session.store.save([entry])
    return _rating(entry, rating)


def _rating(entry: Entry, rating: float) -> Rating:
    return Rating(entry.item_id, entry.reference.title, entry.reference.year, rating, entry.at)


def _in_place_of(session: Session, earlier: list[Entry], entry: Entry) -> Entry:
    earlier, now = [e for e in earlier if e.kind is entry.kind], int(time.time())
    session.store.delete(e for e in earlier if e.batch is None)
    if entry.rating is not None:
        entry = entry._replace(low=session.installed.scale.low, high=session.installed.scale.high)
    # What is said now wins, even over an export whose dates run ahead of our clock.
    at = max([now, *(e.at or e.stored for e in earlier)])
    return entry._replace(at=at, source=BY_HAND, stored=now)


def unshelve(session: Session, kind: Kind, item_ids: Iterable[str]) -> None:
    with session.in_step():
        shelved = set(session.history().marked(kind))
        for key in item_ids:
            if key not in shelved:
                raise NothingStored(f"{session.installed.item(key).title} is not {SHELVES[kind]}.")
            session.store.delete(session.store.entries(kind=kind, item_id=key))
    session.store.scrub()


def save(session: Session, item_id: str) -> Saved:
    with session.reading():
        entries = list(session.store.entries(item_id=item_id))
    return Saved(item_id, entries, session.installed.release.digest)


def restore(session: Session, saved: Saved) -> None:
    if saved.release != session.installed.release.digest:
        raise UserError(
            "The release has changed since then, so that cannot be undone. Change it by hand."
        )
    with session.in_step():
        session.store.delete(session.store.entries(item_id=saved.item_id))
        session.store.save(entry._replace(number=None) for entry in saved.entries)
