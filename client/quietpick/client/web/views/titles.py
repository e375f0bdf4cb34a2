"""Searching, and the page of one title."""

from starlette.responses import Response

from quietpick.client.web.views import cards
from quietpick.client.web.visit import Visit

_RESULTS, _ALIKE = 24, 8


def search(visit: Visit) -> Response:
    """With a `row` of the review, each result can be chosen as what that row means."""
    items = visit.library.search(visit.form.text("q"), _RESULTS)
    return visit.show(
        "search",
        cards=cards.predicted(visit, cards.of_items(visit, items)),
        more=len(items) == _RESULTS,
        row=visit.form.whole("row"),
    )


def title(visit: Visit) -> Response:
    library, item = visit.library, visit.item()
    alike = cards.of_alike(visit, library.similar([item.item_id], _ALIKE))
    return visit.show(
        "title",
        card=cards.of_items(visit, [item])[0],
        why=library.explain(item.item_id),
        alike=cards.predicted(visit, alike),
        series=cards.of_items(visit, library.series(item.item_id)),
    )
