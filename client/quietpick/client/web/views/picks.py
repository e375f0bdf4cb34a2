"""The home page, the longer lists with their filters, and picks for a group."""

from collections.abc import Callable

from starlette.responses import Response

from quietpick.client import Filters, Options, UserError
from quietpick.client.errors import TitleError
from quietpick.client.web.memory import Note
from quietpick.client.web.views import cards
from quietpick.client.web.visit import Visit

# The grid has four columns, and the first pick takes two of them.
_FOR_YOU, _ON_A_SHELF, _ON_A_PAGE = 7, 4, 24


def home(visit: Visit) -> Response:
    library = visit.library
    it = library.overview(_FOR_YOU, _ON_A_SHELF)
    return visit.show(
        "home",
        overview=it,
        personal=any(pick.evidence != "not personal" for pick in it.for_you),
        for_you=cards.of_picks(visit, it.for_you),
        alike=cards.predicted(visit, cards.of_alike(visit, it.alike)),
        discoveries=cards.of_picks(visit, it.discoveries),
        new=cards.of_picks(visit, it.new),
        watchlist=cards.of_picks(visit, it.watchlist),
    )


def picks(visit: Visit) -> Response:
    library, form = visit.library, visit.form
    like = library.item(form.text("like")) if form.text("like") else None

    def find(options: Options) -> list[cards.Card]:
        if like:
            found = library.similar([like.item_id], _ON_A_PAGE, unseen=True, **options)
            return cards.predicted(visit, cards.of_alike(visit, found))
        wanted = bool(form.text("watchlist"))
        return cards.of_picks(
            visit, library.recommend(_ON_A_PAGE, from_watchlist=wanted, **options)
        )

    return _show(visit, "picks", find, like=like)


def group(visit: Visit) -> Response:
    friends, release = visit.memory.friends.all(), visit.library.release
    guests = [friend.guest for friend in friends.values() if friend.fits(release)]

    def find(options: Options) -> list[cards.Card]:
        if not guests:
            return []
        found = visit.library.recommend(
            _ON_A_PAGE,
            from_watchlist=bool(visit.form.text("watchlist")),
            guests=guests,
            me=not visit.form.text("without_me"),
            **options,
        )
        return cards.of_picks(visit, found, "because of")

    return _show(visit, "group", find, friends=friends, guests=guests)


def remove_friend(visit: Visit) -> Response:
    visit.memory.friends.pop(visit.form.whole("friend"))
    return visit.tell(Note("Their history is forgotten."), "group")


def _show(
    visit: Visit, template: str, find: Callable[[Options], list[cards.Card]], **values: object
) -> Response:
    """A filter that is refused stays on the page, to be put right."""
    facets, found, refusal = visit.library.facets(), [], None
    try:
        found = find(_options(visit))
    except UserError as error:
        refusal = error
    return visit.show(
        template,
        facets=facets,
        cards=found,
        more=len(found) == _ON_A_PAGE,
        refusal=refusal,
        candidates=refusal.candidates if isinstance(refusal, TitleError) else [],
        **values,
    )


def _options(visit: Visit) -> Options:
    form = visit.form
    filters = Filters(
        genres=form.texts("genre"),
        without_genres=form.texts("not_genre"),
        years=(form.whole("from"), form.whole("to")),
        well_known={"yes": True, "no": False}.get(form.text("known")),
        only=[visit.library.find(title).item_id for title in form.texts("among")] or None,
        by=form.texts("by"),
        languages=form.texts("language"),
        max_runtime=form.whole("minutes"),
    )
    return {
        "page": form.page,
        "filters": filters,
        "novelty": form.number("novelty") if form.text("novelty") else 0.0,
        "diverse": bool(form.text("diverse")),
        "all_time": bool(form.text("all_time")),
        "order": form.text("order") or "score",
    }
