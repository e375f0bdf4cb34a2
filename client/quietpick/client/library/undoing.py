"""Taking back a change by hand, or a whole import. Each reverses its own change alone."""

from collections.abc import Hashable, Iterable, Sequence

from quietpick.client.entries import ANSWERED, BY_HAND, Change, Entry
from quietpick.client.errors import NothingStored
from quietpick.client.library.session import Session
from quietpick.client.results import Saved, Undone
from quietpick.shared.errors import UserError


def undo(session: Session, change: Change) -> None:
    """Reverse a change by hand, unless what it wrote has been changed since."""
    with session.rematched_transaction():
        stored = {entry.number: entry for entry in session.store.entries()}
        written = [stored[entry.number] for entry in change.after if entry.number in stored]
        if change.erasures != session.store.erasures or _words(written) != _words(change.after):
            raise _changed_since()
        _put_back(session, change.before, written)
    session.store.scrub()


def _put_back(session: Session, before: Sequence[Entry], written: list[Entry]) -> None:
    # An import may have taken the place of an entry meanwhile, and that stands.
    removals = {entry.number: entry.removed for entry in written}
    restored = session.rematcher.rematch(
        [entry._replace(removed=removals.get(entry.number, entry.removed)) for entry in before]
    )
    session.store.delete(written)
    session.store.save(restored)
    session.rematch_around([*written, *restored])


def _words(entries: Iterable[Entry]) -> list[Hashable]:
    """Return what the user has said in each entry, which no sync changes."""
    return [
        (entry.number, entry.withdrawn, entry.state in ANSWERED and entry.state, entry.revision)
        for entry in entries
    ]


def _changed_since() -> UserError:
    return UserError("That has been changed since, so it was not undone. Change it by hand.")


def save(session: Session, item_id: str) -> Saved:
    with session.reading():
        entries = session.store.entries(item_id=item_id)
        return Saved(item_id, entries, session.installed.release.digest, session.store.erasures)


def restore(session: Session, saved: Saved) -> None:
    """Reverse the one change that an item has had since it was saved."""
    if saved.release != session.installed.release.digest:
        raise UserError(
            "The release has changed since then, so that cannot be undone. Change it by hand."
        )
    with session.rematched_transaction():
        entries = session.store.entries(item_id=saved.item_id)
        revisions = [
            max((entry.revision for entry in group), default=0)
            for group in (saved.entries, entries)
        ]
        if revisions[1] > revisions[0] + 1 or saved.erasures != session.store.erasures:
            raise _changed_since()
        known = {entry.number for entry in saved.entries}
        written = [entry for entry in entries if entry.number in known or entry.source == BY_HAND]
        _put_back(session, saved.entries, written)


def turn_import(session: Session, undone: bool, dry_run: bool) -> Undone:
    """Undo the latest import that stands, or redo the last one that was undone."""
    store = session.store
    with session.rematched_transaction():
        imports = store.imports(undone=not undone)
        if not imports:
            raise NothingStored(f"There is no import to {'undo' if undone else 'redo'}.")
        batch, name, at = imports[-1 if undone else 0]
        added, replaced = store.entries(batch=batch), store.entries(removed=batch)
        if not dry_run:
            store.set_undone(batch, undone)
            session.rematch()
    going, coming = (added, replaced) if undone else (replaced, added)
    titles = {entry.reference: entry for entry in going}.values()
    return Undone(len(going), len(coming), name, at, list(map(session.row, titles)))
