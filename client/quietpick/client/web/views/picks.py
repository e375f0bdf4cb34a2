"""The home screen, and the whole list with its box, chips and filters."""

from collections.abc import Sequence

from quietpick.client import Filters, Options, Pick, UserError
from quietpick.client.entries import Kind
from quietpick.client.errors import TitleError
from quietpick.client.results import Guest
from quietpick.client.web.messages import Reply
from quietpick.client.web.views import cards
from quietpick.client.web.visit import Visit

# The grid has four columns, and the first pick takes two of them.
_FOR_YOU, _ON_A_SHELF, _ON_A_PAGE = 7, 4, 24


def home(visit: Visit) -> Reply:
    library = visit.library
    # What stands above the cards holds still with them, or it could push them down.
    overview, counts, doubts = visit.held_still(
        lambda: (library.overview(_FOR_YOU, _ON_A_SHELF), _counts(visit), library.count_doubts())
    )
    shelves = ("for_you", "available", "watchlist", "this_week", "discoveries", "new")
    return visit.show(
        "picks/home",
        overview=overview,
        personal=any(pick.evidence != "not personal" for pick in overview.for_you),
        cards={name: cards.of_picks(visit, getattr(overview, name)) for name in shelves},
        alike=cards.of_alike(visit, overview.alike),
        counts=counts,
        doubts=doubts,
    )


def _counts(visit: Visit) -> dict[Kind, int]:
    return {kind: visit.library.count(kind) for kind in Kind}


def picks(visit: Visit) -> Reply:
    return show_list(visit, "picks/picks")


def show_list(
    visit: Visit, template: str, guests: Sequence[Guest] | None = None, **values: object
) -> Reply:
    """Show the picks that the address asks for. A refused filter stays, to be put right."""
    library, form = visit.library, visit.form

    def recommend() -> list[Pick]:
        return library.recommend(
            _ON_A_PAGE,
            from_watchlist=bool(form.text("watchlist")),
            not_on_watchlist=bool(form.text("unlisted")),
            available=bool(form.text("available")),
            guests=guests or (),
            me=not form.text("without_me"),
            **_options(visit),
        )

    facets, counts, found, refusal = library.facets(), _counts(visit), [], None
    liked = list(map(library.item, form.lines("like")))
    try:
        if guests is None or guests:
            chosen, counts = visit.held_still(lambda: (recommend(), _counts(visit)))
            found = cards.of_picks(visit, chosen)
    except UserError as error:
        refusal = error
    return visit.show(
        template,
        facets=facets,
        liked=liked,
        counts=counts,
        cards=found,
        more=len(found) == _ON_A_PAGE,
        refusal=refusal,
        candidates=refusal.candidates if isinstance(refusal, TitleError) else [],
        **values,
    )


def _options(visit: Visit) -> Options:
    form, find = visit.form, visit.library.find
    filters = Filters(
        genres=form.lines("genre"),
        without_genres=form.lines("not_genre"),
        years=(form.whole("from"), form.whole("to")),
        well_known={"yes": True, "no": False}.get(form.text("known")),
        only=[find(title).item_id for title in form.lines("among")] or None,
        by=form.lines("by"),
        languages=form.lines("language"),
        max_runtime=form.whole("minutes"),
    )
    return {
        "page": form.page,
        "about": form.text("about").strip(),
        "like": [*form.lines("like"), *(find(text).item_id for text in form.lines("like_title"))],
        "fresh": bool(form.text("fresh")),
        "filters": filters,
        "diverse": bool(form.text("diverse")),
        "all_time": bool(form.text("all_time")),
        "order": form.text("order") or "score",
    }
