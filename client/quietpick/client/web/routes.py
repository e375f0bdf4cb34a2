"""Every address of the page. A GET only shows; whatever changes anything is a POST."""

from collections.abc import Callable
from pathlib import Path

from starlette.responses import PlainTextResponse, Response

from quietpick.client import NoRelease, UnknownId, UserError
from quietpick.client.web.forms import Form
from quietpick.client.web.guard import REFUSAL
from quietpick.client.web.memory import Memories
from quietpick.client.web.views import imports, library, marks, picks, release, titles
from quietpick.client.web.visit import Visit, failure
from quietpick.shared.errors import ReleaseError

View = Callable[[Visit], Response]

GET: dict[str, View] = {
    "": picks.home,
    "picks": picks.picks,
    "group": picks.group,
    "search": titles.search,
    "title": titles.title,
    "quiz": marks.quiz,
    "import": imports.start,
    "preview": imports.preview,
    "review": imports.review,
    "library": library.browse,
    "taste": library.taste,
    "export": library.export,
    "settings": release.settings,
    "switch": release.switch,
    "progress": release.progress,
}
POST: dict[str, View] = {
    "mark": marks.mark,
    "undo": marks.undo,
    "answer": marks.answer,
    "rank": marks.rank,
    "rate-unlisted": marks.rate_unlisted,
    "upload": imports.upload,
    "upload-friend": imports.upload_friend,
    "read-again": imports.read_again,
    "confirm-import": imports.confirm,
    "cancel-import": imports.cancel,
    "undo-import": imports.undo,
    "settle": imports.settle,
    "remove-friend": picks.remove_friend,
    "erase": library.erase,
    "sync": release.sync,
    "install": release.install,
}
_STATIC = {"style.css": "text/css", "page.js": "text/javascript", "icon.svg": "image/svg+xml"}


def respond(memories: Memories, path: str, posted: bool, form: Form) -> Response:
    """Answer a request for LIBRARY/NAME."""
    library_name, slash, name = path.partition("/")
    if name in _STATIC and not posted:
        content = (Path(__file__).with_name("static") / name).read_bytes()
        return Response(content, media_type=_STATIC[name])
    try:
        visit = Visit(memories.of(library_name), name, form, posted)
    except UserError:
        slash = ""
    if not slash or "/" in name:
        return PlainTextResponse(REFUSAL, 404)
    view, other = (POST.get(name), GET) if posted else (GET.get(name), POST)
    if not view:
        return visit.show("problem", 405 if name in other else 404, text="There is no such page.")
    try:
        if form.refusal:
            raise UserError(form.refusal)
        return view(visit)
    except Exception as error:
        return visit.tell(failure(error)) if posted else _problem(visit, error)


def _problem(visit: Visit, error: Exception) -> Response:
    if isinstance(error, NoRelease):
        return release.welcome(visit)
    note = failure(error)
    repair = isinstance(error, ReleaseError) or note.choice == "new_publisher"
    code = 404 if isinstance(error, UnknownId) else 200 if isinstance(error, UserError) else 500
    return visit.show("problem", code, text=note.text, repair=repair)
