"""Every address of the page. A GET only shows; whatever changes anything is a POST."""

from collections.abc import Callable
from contextlib import suppress

from quietpick.client import NoRelease, UnknownId, UserError
from quietpick.client.errors import DamagedLibrary
from quietpick.client.web.memory import Memories
from quietpick.client.web.messages import Form, Reply
from quietpick.client.web.views import (
    catalogue,
    friends,
    history,
    imports,
    marks,
    picks,
    review,
    settings,
    titles,
)
from quietpick.client.web.visit import Visit
from quietpick.shared.errors import ReleaseError

View = Callable[[Visit], Reply]

GET: dict[str, View] = {
    "": picks.home,
    "picks": picks.picks,
    "group": friends.group,
    "search": titles.search,
    "title": titles.title,
    "quiz": marks.quiz,
    "import": imports.start,
    "preview": imports.preview,
    "review": review.questions,
    "library": history.browse,
    "taste": history.taste,
    "check": history.check,
    "export": settings.export,
    "settings": settings.settings,
    "switch": settings.switch,
    "progress": catalogue.progress,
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
    "undo-import": imports.take_back,
    "settle": review.settle,
    "accept": review.accept,
    "remove-friend": friends.remove,
    "erase": settings.erase,
    "set-aside": settings.set_aside,
    "rename": settings.rename,
    "delete": settings.delete,
    "sync": catalogue.sync,
    "install": catalogue.install,
    "cancel": catalogue.cancel,
}


def respond(memories: Memories, path: str, posted: bool, form: Form) -> Reply:
    """Answer a request for LIBRARY/NAME."""
    library_name, slash, name = path.partition("/")
    visit = None
    if slash and "/" not in name:
        with suppress(UserError):  # it is no name for a library
            visit = Visit(memories, memories.of(library_name), name, form, posted)
    if visit is None:
        return Reply(b"There is no such page.", 404, "text/plain")
    view, others = (POST.get(name), GET) if posted else (GET.get(name), POST)
    if not view:
        status = 405 if name in others else 404
        return visit.show("setup/problem", status, text="There is no such page.", remedy="")
    if posted:
        with memories.shell.lock:
            return _once(view, visit)
    try:
        return view(visit)
    except Exception as error:
        return _problem(visit, error)


def _once(view: View, visit: Visit) -> Reply:
    """Carry out a form. One that comes twice from one screen, as by a double click, counts once."""
    form, memory = visit.form, visit.memory
    key = (visit.name, hash((*form.fields, *form.files)))
    if form.text("screen") and memory.last_form and memory.last_form[0] == key:
        return memory.last_form[1]
    try:
        if form.refusal:
            raise UserError(form.refusal)
        answer = view(visit)
    except Exception as error:
        return visit.failed(error)
    memory.last_form = (key, answer)
    return answer


def _problem(visit: Visit, error: Exception) -> Reply:
    if isinstance(error, NoRelease):
        return visit.show("setup/welcome")
    remedy = ""
    if isinstance(error, DamagedLibrary):
        remedy = "set aside"
    elif isinstance(error, ReleaseError):
        remedy = "sync"
    status = 404 if isinstance(error, UnknownId) else 200 if isinstance(error, UserError) else 500
    return visit.show("setup/problem", status, text=visit.explain(error), remedy=remedy)
