"""Searching, and the screen of one title."""

from quietpick.client.web.messages import Reply
from quietpick.client.web.views import cards, review
from quietpick.client.web.visit import Visit

_RESULTS, _ALIKE = 24, 8


def search(visit: Visit) -> Reply:
    """With the number of a title from `review`, each result can be chosen as what it means."""
    items, number = visit.library.search(visit.form.text("q"), _RESULTS), visit.form.whole("row")
    if number:
        return review.choose(visit, number, items)
    found = cards.with_predictions(visit, cards.of_items(visit, items))
    return visit.show("picks/search", cards=found, more=len(items) == _RESULTS)


def title(visit: Visit) -> Reply:
    library, item = visit.library, visit.item()
    (card,) = cards.of_items(visit, [item])
    alike = visit.held_still(lambda: library.similar([item.item_id], _ALIKE, unseen=True))
    return visit.show(
        "picks/title",
        card=card,
        rated_at=library.rated_at(item.item_id),
        why=library.explain(item.item_id) if card.marks.rating is None else None,
        alike=cards.of_alike(visit, alike),
        series=cards.of_items(visit, library.series(item.item_id)),
    )
