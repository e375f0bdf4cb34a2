"""The user's own titles: the lists, what they say of the user's taste, and the replay."""

from quietpick.client.entries import Kind
from quietpick.client.library.screens import ListingQuery
from quietpick.client.web.messages import Reply
from quietpick.client.web.views import cards
from quietpick.client.web.visit import Visit

_ON_A_PAGE = 40


def browse(visit: Visit) -> Reply:
    library, form = visit.library, visit.form
    query = ListingQuery(
        next((kind for kind in Kind if kind == form.text("kind")), Kind.RATED),
        _ON_A_PAGE,
        form.page,
        form.text("order") or "latest",
        form.text("words"),
        form.text("genre"),
        form.text("person"),
        (form.whole("from"), form.whole("to")),
        form.number("stars") if form.text("stars") else None,
        waiting=True,
    )
    listing = visit.held_still(lambda: library.listing(query))
    return visit.show(
        "history/library",
        kind=query.kind,
        listing=listing,
        counts=(library.listing(query) if visit.note else listing).counts,
        cards={card.item.item_id: card for card in cards.of_items(visit, listing.items)},
        facets=library.facets(),
    )


def taste(visit: Visit) -> Reply:
    return visit.show("history/taste", taste=visit.library.taste())


def check(visit: Visit) -> Reply:
    return visit.show("history/check", replay=visit.library.check())
