"""The user's own items: the lists, the plots, the export, and erasing them all."""

from starlette.responses import Response

from quietpick.client import UserError
from quietpick.client.entries import Kind
from quietpick.client.web.memory import Note
from quietpick.client.web.views import cards
from quietpick.client.web.visit import Visit

_ON_A_PAGE = 40


def browse(visit: Visit) -> Response:
    library, form = visit.library, visit.form
    kind = next((it for it in Kind if it == form.text("kind")), Kind.RATED)
    listing = library.browse(
        kind,
        _ON_A_PAGE,
        page=form.page,
        text=form.text("words"),
        genre=form.text("genre"),
        order=form.text("order") or "latest",
    )
    return visit.show(
        "library",
        kind=kind,
        listing=listing,
        cards=cards.of_items(visit, listing.items),
        more=form.page * _ON_A_PAGE < listing.total,
        facets=library.facets(),
    )


def taste(visit: Visit) -> Response:
    return visit.show("taste", taste=visit.library.taste(), status=visit.library.status())


def export(visit: Visit) -> Response:
    wanted = visit.form.text("format")
    text = "".join(visit.library.export_text(wanted))
    ending, media_type = ("json", "application/json") if wanted == "json" else ("csv", "text/csv")
    name = f"quietpick{'' if wanted == ending else '-letterboxd'}.{ending}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(text, headers=headers, media_type=media_type)


def erase(visit: Visit) -> Response:
    if not visit.form.text("sure"):
        raise UserError("Tick the box to confirm. Nothing was erased.")
    visit.library.forget_all()
    visit.memory.notes.clear()
    visit.memory.uploads.clear()
    return visit.tell(Note("Erased every rating, mark and imported row."), "./")
