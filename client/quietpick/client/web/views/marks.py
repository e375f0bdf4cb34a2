"""Rating and shelving by hand, the quiz, and undoing either."""

from contextlib import suppress

from starlette.responses import Response

from quietpick.client import UnknownId, UserError, wording
from quietpick.client.entries import SHELVES, Kind
from quietpick.client.errors import TitleError
from quietpick.client.web.memory import Note
from quietpick.client.web.visit import Visit, go

_QUIZ_GOAL = 15


def mark(visit: Visit) -> Response:
    """Act on the button of a card."""
    library, form, item = visit.library, visit.form, visit.item()
    saved = library.save(item.item_id)
    if form.text("rating"):
        rated = library.rate(item.item_id, form.number("rating"))
        text = f"Rated {item.title}: {rated.rating:g} of {library.scale.high:g}."
    elif shelf := form.text("shelve"):
        library.shelve(shelf, [item.item_id])
        text = f"{item.title} is {SHELVES[Kind(shelf)]}."
    elif shelf := form.text("unshelve"):
        library.unshelve(shelf, [item.item_id])
        text = f"{item.title} is no longer {SHELVES[Kind(shelf)]}."
    elif form.text("forget"):
        library.forget([item.item_id])
        text = f"Forgot {item.title}."
    else:
        raise UserError("Press one of the card's buttons. Nothing was changed.")
    return visit.tell(Note(text, [saved]))


def undo(visit: Visit) -> Response:
    number = visit.form.whole("note")
    note = visit.memory.notes.get(number)
    if not note or not note.saved:
        raise UserError("That can no longer be undone. Change it in your library.")
    for saved in note.saved:
        visit.library.restore(saved)
    visit.memory.notes.pop(number)
    return visit.tell(Note("Undone."))


def quiz(visit: Visit) -> Response:
    library, skipped = visit.library, []
    for key in visit.memory.skipped:
        with suppress(UnknownId):  # a sync may have taken it away
            skipped.append(library.item(key).item_id)
    return visit.show(
        "quiz",
        item=library.next_question(skipped),
        rated=library.status().counts[Kind.RATED],
        goal=_QUIZ_GOAL,
    )


def answer(visit: Visit) -> Response:
    item, stars = visit.item(), visit.form.whole("stars")
    if stars is None:
        visit.memory.skipped.append(item.item_id)
        return go("quiz")
    saved = visit.library.save(item.item_id)
    visit.library.answer_question(item.item_id, stars)
    return visit.tell(Note(f"Gave {item.title} {wording.counted(stars, 'star')}.", [saved]), "quiz")


def rank(visit: Visit) -> Response:
    library = visit.library
    try:
        ids = [library.find(title).item_id for title in visit.form.texts("titles")]
    except TitleError as error:
        near = "; ".join(map(wording.full_name, error.candidates)) or "what a search finds"
        raise UserError(f"{error} Nothing was changed. Try: {near}.") from None
    saved = list(map(library.save, ids))
    rated = wording.counted(len(library.rank(ids)), "title")
    return visit.tell(Note(f"Rated {rated}, from your order.", saved), "library")


def rate_unlisted(visit: Visit) -> Response:
    rated = visit.library.rate_unlisted(visit.form.text("title"), visit.form.number("rating"))
    waits = "" if rated.item_id else " It will count once a release has it."
    return visit.tell(
        Note(f"Rated {rated.title}: {rated.rating:g}.{waits}"),
        "library" if rated.item_id else "review",
    )
