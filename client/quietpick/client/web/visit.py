"""One request, as a view sees it, and the ways to answer it. All addresses are relative."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from threading import Thread

from starlette.datastructures import QueryParams
from starlette.responses import HTMLResponse, RedirectResponse, Response

from quietpick.client import ChoiceNeeded, Item, UserError
from quietpick.client.library.screens import Snapshot
from quietpick.client.results import ReleaseFacts
from quietpick.client.web.forms import Form
from quietpick.client.web.memory import Job, Memory, Note
from quietpick.client.web.rendering import render
from quietpick.shared.terminal.program import report_bug

_OWN_ADDRESS = re.compile(r"(\./|[a-z]+)(\?[!-~]*)?")
_PATIENCE_SECONDS = 2  # work that takes longer gets a page of progress


class Visit:
    def __init__(self, memory: Memory, name: str, form: Form, posted: bool) -> None:
        self.memory, self.name, self.form = memory, name, form
        self.library = memory.library if posted else Snapshot(memory.library)

    @cached_property
    def release(self) -> ReleaseFacts | None:
        with suppress(UserError, OSError):
            return self.library.release
        return None

    @cached_property
    def books(self) -> bool:
        return self.library.release.books

    def item(self) -> Item:
        """Return the item that a form is about, unless a sync has given its id to another."""
        item = self.library.item(self.form.text("id"))
        shown = self.form.fields.get("title", item.title)
        if re.findall(r"\w", shown) != re.findall(r"\w", item.title):
            raise UserError("The release has changed since that page was shown. Try again.")
        return item

    def here(self, **changes: object) -> str:
        """Return this page's address, with some fields changed, or with None left out."""
        changes = {"note": None} | changes
        fields = [it for it in self.form.fields.multi_items() if it[0] not in changes and it[1]]
        fields += [(name, str(value)) for name, value in changes.items() if value is not None]
        return f"{self.name or './'}?{QueryParams(list(fields))}".removesuffix("?")

    def show(self, template: str, code: int = 200, /, **values: object) -> Response:
        number = self.form.text("note")[:9]
        note = self.memory.notes.get(int(number)) if number.isdecimal() else None
        values |= {"visit": self, "form": self.form, "here": self.here(), "note": note}
        return HTMLResponse(render(template, values), code)

    @property
    def back(self) -> str:
        """The page that a form came from."""
        place = self.form.text("back")
        return place if _OWN_ADDRESS.fullmatch(place) else "./"

    def noted(self, note: Note, place: str = "") -> str:
        """Return the address of `place`, or of the form's own page, with a note on it."""
        anchor = "" if place else self.form.text("at")
        place = place or self.back
        address = f"{place}{'&' if '?' in place else '?'}note={self.memory.notes.add(note)}"
        return f"{address}#{anchor}" if anchor else address

    def tell(self, note: Note, place: str = "") -> Response:
        return go(self.noted(note, place))

    def in_background(self, title: str, work: Callable[[Job], str]) -> Response:
        """Start `work`, which returns the address to go to afterwards."""
        job = Job(title)

        def run() -> None:
            try:
                job.place = work(job)
            except Exception as error:
                job.place = self.noted(failure(error))
            job.done.set()

        Thread(target=run, daemon=True).start()
        if job.done.wait(_PATIENCE_SECONDS):
            return go(job.place)
        return go(f"progress?job={self.memory.jobs.add(job)}")


def go(place: str) -> Response:
    return RedirectResponse(place, 303)


def failure(error: Exception) -> Note:
    """Say what went wrong. The text of an unexpected error may quote a rating, and is not used."""
    if isinstance(error, UserError):
        choice = error.choice if isinstance(error, ChoiceNeeded) else ""
        return Note(str(error), failed=True, choice=choice)
    if isinstance(error, OSError):
        text = (
            f"{error.strerror or 'A file could not be used'}. "
            "Check the path, its permissions and the free space, then try again."
        )
    else:
        report_bug(error)
        text = "This is a bug in quietpick. Please report the lines that it wrote in the terminal."
    return Note(text, failed=True)
