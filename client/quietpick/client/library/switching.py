"""Deciding whether a new release may take the place of the installed one."""

from contextlib import suppress

from quietpick.client.entries import Kind
from quietpick.client.errors import DamagedLibrary, WouldStopCounting
from quietpick.client.home import Home
from quietpick.client.library.installed import Installed, current
from quietpick.client.library.session import Session
from quietpick.client.library.store import open_store
from quietpick.shared.errors import NoRelease, ReleaseError
from quietpick.shared.release.file import Release
from quietpick.shared.titles.reference import Medium


def check_switch(home: Home, release: Release, force: bool) -> None:
    """Unless forced, refuse a release under which most ratings would stop counting.

    The entries are first matched to the old release, as a migration may have left that to do.
    """
    if not home.store.exists():
        return
    with suppress(DamagedLibrary), open_store(home.store) as store:
        counted, old_medium = set[str](), ""
        with suppress(NoRelease, ReleaseError):  # a sync is also how a damaged release is repaired
            old = Session(current(home, None), store)
            with old.reading():
                counted, old_medium = set(old.history().ratings), old.installed.matcher.medium
        if force:
            return
        new = Session(Installed(release), store)
        rated = store.current(kind=Kind.RATED, withdrawn=False)
        rated = [entry for entry in rated if entry.item_id in counted]
        pairs = zip(rated, new.rematcher.rematch(rated), strict=True)
        lost = len(counted) - len({old.item_id for old, entry in pairs if entry.item_id})
        medium = new.installed.matcher.medium
        if lost and {old_medium, medium} == {Medium.FILM, Medium.BOOK}:
            raise WouldStopCounting(
                f"That is a catalogue of {medium}s, and this library holds ratings of "
                f"{old_medium}s. Nothing was changed. Keep {medium}s in another library.",
                f"{medium}s",
            )
        if lost > len(counted) / 2:
            raise WouldStopCounting(
                f"That catalogue lacks {lost:,} of the {len(counted):,} titles that you have "
                "rated, so those ratings would stop counting until another has them. Nothing was "
                "changed. You can keep it in another library.",
            )
