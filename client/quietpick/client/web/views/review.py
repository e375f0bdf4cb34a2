"""Asking which title an imported one means."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from quietpick.client import Item, UserError, import_wording, wording
from quietpick.client.library.screens import holding_words
from quietpick.client.results import Doubt, Question
from quietpick.client.web.messages import Reply
from quietpick.client.web.visit import Visit

_ON_A_PAGE, _CANDIDATES = 20, 8


class Clash(NamedTuple):
    """A candidate has the rating `now`, and would have the rating `then` if it were chosen."""

    now: float
    then: float | None


def questions(visit: Visit) -> Reply:
    """The tabs are the titles in doubt, those that the catalogue lacks, and all the others."""
    form, tab = visit.form, visit.form.text("show")
    asked = [
        question
        for question in visit.library.review(everything=tab == "settled")
        if _tab_of(question) == (tab if tab in ("missing", "settled") else "")
    ]
    if words := form.text("words").strip():
        names = [
            " ".join([question.row.title, *(item.title for item in question.candidates[:1])])
            for question in asked
        ]
        asked = [one for one, fits in zip(asked, holding_words(names, words), strict=True) if fits]
    pages = max(ceil(len(asked) / _ON_A_PAGE), 1)
    page = min(form.page, pages)
    shown = [
        question._replace(candidates=question.candidates[:_CANDIDATES])
        for question in asked[(page - 1) * _ON_A_PAGE : page * _ON_A_PAGE]
    ]
    clashes = _clashes(visit, shown)
    simple = [
        (row.number, items[0].item_id)
        for row, items, *_ in shown
        if not tab and len(items) == 1 and (row.number, items[0].item_id) not in clashes
    ]
    return visit.show(
        "importing/review",
        questions=shown,
        clashes=clashes,
        simple=simple,
        total=len(asked),
        page=page,
        pages=pages,
    )


def _tab_of(question: Question) -> str:
    state = question.row.state
    return "missing" if state is Doubt.MISSING else "" if isinstance(state, Doubt) else "settled"


def choose(visit: Visit, number: int, items: list[Item]) -> Reply:
    """Offer the results of a search as the meaning of a stored title."""
    question = _numbered(visit, number)._replace(candidates=items)
    return visit.show("importing/choose", question=question, clashes=_clashes(visit, [question]))


def _numbered(visit: Visit, number: int) -> Question:
    for everything in (False, True):  # the first list is far shorter
        for question in visit.library.review(everything):
            if question.row.number == number:
                return question
    raise UserError("That title is no longer in your library. Look at the list again.")


def _clashes(visit: Visit, asked: Sequence[Question]) -> dict[tuple[int, str], Clash]:
    """Find the candidates that already have another rating, by title number and item id."""
    pairs = [
        (row, item.item_id)
        for row, items, *_ in asked
        for item in items
        if row.rating is not None and item.item_id != row.item_id
    ]
    marks = visit.library.marks([item_id for _, item_id in pairs]) if pairs else []
    rated = {
        (row.number or 0, item_id): mark.rating
        for (row, item_id), mark in zip(pairs, marks, strict=True)
        if mark.rating is not None and mark.rating != row.rating
    }
    counting = visit.library.ratings_if_settled(list(rated)) if rated else []
    return dict(zip(rated, map(Clash, rated.values(), counting), strict=True))


def settle(visit: Visit) -> Reply:
    library, number = visit.library, visit.form.whole("row") or 0
    if visit.form.text("forget"):
        (row,) = library.forget(numbers=[number])
        return visit.changed(f"Forgot {wording.full_name(row)}.")
    item = None if visit.form.text("ignore") else visit.item()
    row = library.settle(number, item.item_id if item else None)
    counting = library.marks([item.item_id])[0].rating if item else None
    return visit.changed(import_wording.settled(row, item, counting))


def accept(visit: Visit) -> Reply:
    """Settle several titles, each sent as NUMBER=ITEM, if those are still what is suggested."""
    sent = set(visit.form.every("answer"))
    answers = {
        row.number or 0: items[0].item_id
        for row, items, *_ in visit.library.review()
        if items and f"{row.number}={items[0].item_id}" in sent
    }
    if not answers or len(answers) < len(sent):
        raise UserError("The list has changed since that page was shown. Nothing was accepted.")
    visit.library.settle_many(answers)
    return visit.changed(f"Accepted {wording.counted(len(answers), 'suggestion')}.")
