"""Rating and shelving by hand, the quiz, and undoing any change."""

from contextlib import suppress

from quietpick.client import Item, UnknownId, UserError, wording
from quietpick.client.entries import SHELVES, Kind
from quietpick.client.errors import TitleError
from quietpick.client.web.memory import Note
from quietpick.client.web.messages import Reply, go
from quietpick.client.web.visit import Visit

_QUIZ_GOAL = 15


def mark(visit: Visit) -> Reply:
    """Act on the button of a card."""
    library, form, item = visit.library, visit.form, visit.item()
    if form.text("rating"):
        text = _rated(visit, item, library.rate(item.item_id, form.number("rating")).rating)
    elif form.text("unrate"):
        library.unrate([item.item_id])
        text = f"Forgot your rating of {item.title}."
    elif shelf := form.text("shelve"):
        library.shelve(shelf, [item.item_id])
        text = f"{item.title} is {_on_shelf(visit, shelf)}."
    elif shelf := form.text("unshelve"):
        library.unshelve(shelf, [item.item_id])
        text = f"{item.title} is no longer {_on_shelf(visit, shelf)}."
    elif form.text("forget"):
        library.forget([item.item_id])
        text = f"Forgot everything about {item.title}."
    else:
        raise UserError("Press one of the card's buttons. Nothing was changed.")
    return visit.changed(text)


def _rated(visit: Visit, item: Item, rating: float) -> str:
    release = visit.library.release
    if release.predicts:
        return f"Rated {item.title}: {rating:.4g} of {release.scale.high:g}."
    liked = rating >= release.scale.like
    return f"You liked {item.title}." if liked else f"{item.title} was not for you."


def _on_shelf(visit: Visit, shelf: str) -> str:
    if shelf == Kind.SEEN and visit.words.seen != "Seen":
        return f"marked “{visit.words.seen}”"
    return visit.plain(SHELVES[Kind(shelf)])


def undo(visit: Visit) -> Reply:
    """A change that cannot be undone is dropped, so that those before it can be reached."""
    if not (change := visit.memory.undoable.pop(visit.numbered("change"))):
        raise UserError("That can no longer be undone. Change it in your library.")
    place = change.revert()
    kept = change.kept if change.kept == visit.kept else None
    note = Note(f"Undone: {change.text}", kept=kept, offers_undo=True)
    return go(visit.noted(note, place if isinstance(place, str) else ""))


def quiz(visit: Visit) -> Reply:
    library, skipped = visit.library, []
    for item_id in visit.memory.skipped:
        with suppress(UnknownId):  # a sync may have taken it away
            skipped.append(library.item(item_id).item_id)
    return visit.show(
        "history/quiz",
        item=library.next_question(skipped),
        rated=library.count(Kind.RATED),
        likes=library.count_likes(),
        goal=_QUIZ_GOAL,
    )


def answer(visit: Visit) -> Reply:
    item, stars, skipped = visit.item(), visit.form.whole("stars"), visit.memory.skipped
    if stars is None:
        skipped.append(item.item_id)
        return visit.changed(f"Skipped {item.title}.", "quiz", lambda: skipped.remove(item.item_id))
    rating = visit.library.answer_question(item.item_id, stars).rating
    return visit.changed(_rated(visit, item, rating), "quiz")


def rank(visit: Visit) -> Reply:
    library = visit.library
    try:
        item_ids = [library.find(title).item_id for title in visit.form.lines("titles")]
    except TitleError as error:
        near = "; ".join(map(wording.full_name, error.candidates)) or "what a search finds"
        raise UserError(f"{error} Nothing was changed. Try: {near}.") from None
    rated = wording.counted(len(library.rank(item_ids)), "title")
    return visit.changed(f"Rated {rated}, from your order.", "library")


def rate_unlisted(visit: Visit) -> Reply:
    rated = visit.library.rate_unlisted(visit.form.text("unlisted"), visit.form.number("rating"))
    waits = "" if rated.item_id else " It will count once the catalogue has it."
    return visit.changed(f"Rated {rated.title}: {rated.rating:g}.{waits}", "library")
