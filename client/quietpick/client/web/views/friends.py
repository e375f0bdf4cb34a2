"""Picks for a group. A friend's history is in memory alone."""

import re
from functools import partial
from pathlib import PurePath

from quietpick.client import UserError
from quietpick.client.web.memory import Friend, PendingFiles
from quietpick.client.web.messages import Reply
from quietpick.client.web.views.picks import show_list
from quietpick.client.web.visit import Visit

_MAX_NAME = 40
_NOBODYS_FILE = re.compile(r"rating|export|diary|watch|history|librar|backup|film|movie|book|\d{3}")


def group(visit: Visit) -> Reply:
    friends, digest = dict(visit.memory.friends.things), visit.library.release_digest
    guests = [friend.guest for friend in friends.values() if friend.release_digest == digest]
    return show_list(visit, "picks/group", guests, friends=friends, anyone=bool(guests))


def name_for(visit: Visit) -> str:
    """Return the name that was typed, or else one from the name of the file."""
    stem = PurePath(visit.form.files[0][0]).stem if visit.form.files else ""
    account = re.match(r"letterboxd-(.+?)-\d{4}-", stem)
    guess = account[1] if account else "" if _NOBODYS_FILE.search(stem.lower()) else stem
    name = visit.form.text("friend_name").strip() or guess[:1].upper() + guess[1:]
    taken = {friend.guest.history.name for friend in visit.memory.friends.things.values()}
    numbered = (f"{name or 'Friend'} {number}" for number in range(1 + bool(name), len(taken) + 3))
    return next(one for one in (name[:_MAX_NAME], *numbered) if one and one not in taken)


def add(visit: Visit, upload: PendingFiles) -> Reply:
    library, friends = visit.library, visit.memory.friends
    guest = library.read_guest(upload.files, **upload.reading)
    library.recommend(0, guests=[guest])  # refuses a history that has nothing to go by
    for friend in friends.things.values():
        theirs = friend.guest.history
        same = (theirs.ratings, theirs.seen) == (guest.history.ratings, guest.history.seen)
        if same and friend.release_digest == library.release_digest:
            raise UserError(f"That history is already here, as {theirs.name}. Nobody was added.")
    guest = guest._replace(history=guest.history._replace(name=upload.friend))
    number = friends.add(Friend(guest, library.release_digest))
    visit.memory.uploads.things.clear()
    return visit.changed(f"Added {upload.friend}.", upload.back, partial(friends.pop, number))


def remove(visit: Visit) -> Reply:
    friends = visit.memory.friends
    if not (friend := friends.pop(visit.numbered("friend"))):
        raise UserError("That friend has already been removed.")
    return visit.changed(f"Removed {friend.guest.history.name}.", undo=lambda: friends.add(friend))
