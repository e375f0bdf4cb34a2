"""One request, as a view sees it, and the ways to answer it. All addresses are relative."""

import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import TypeVar, cast
from urllib.parse import quote, urlencode

from quietpick.client import ChoiceNeeded, Item, UnknownId, UserError
from quietpick.client.library.screens import PageLibrary
from quietpick.client.results import ReleaseFacts
from quietpick.client.web.memory import Job, Memories, Memory, Note, Undoable
from quietpick.client.web.messages import Form, Reply, go
from quietpick.client.web.rendering import render
from quietpick.client.web.words import Vocabulary, in_plain_words, vocabulary
from quietpick.shared.terminal.program import report_bug

T = TypeVar("T")

_OWN_ADDRESS = re.compile(r"(\./|[a-z]+)(\?[!-\"$-~]*)?")


class Visit:
    """`name` is that of the screen or the action. `kept` numbers the list that a screen shows."""

    def __init__(
        self, memories: Memories, memory: Memory, name: str, form: Form, posted: bool
    ) -> None:
        self.memories, self.memory, self.shell = memories, memory, memories.shell
        self.name, self.form = name, form
        self.library = PageLibrary(memory.library, snapshot=not posted)
        self.note = memory.notes.get(self.numbered("note"))
        self.kept = self.numbered("kept") if posted else None

    @cached_property
    def release(self) -> ReleaseFacts | None:
        with suppress(UserError, OSError):
            return self.library.release
        return None

    @property
    def books(self) -> bool:
        return self.library.release.books

    @property
    def words(self) -> Vocabulary:
        return vocabulary(self.release)

    @property
    def in_app(self) -> bool:
        return self.shell.sync_site is not None

    def plain(self, message: object) -> str:
        return in_plain_words(str(message), self.words)

    def numbered(self, field: str) -> int | None:
        """Return the number by which a field names something in memory, if it is one."""
        text = self.form.text(field)[:9]
        return int(text) if text.isdecimal() else None

    def typed(self, field: str) -> str:
        """Return what a field should hold: what it held in a form that has just failed, if any."""
        return (self.note.typed.text(field) if self.note else "") or self.form.text(field)

    def item(self) -> Item:
        """Return the item that a form is about, unless a sync has given its id to another."""
        item = self.library.item(self.form.text("id"))
        for shown in self.form.every("title"):
            if re.findall(r"\w", shown) != re.findall(r"\w", item.title):
                raise UserError("The catalogue has changed since that page was shown. Try again.")
        return item

    # Showing a screen

    def here(self, **changes: object) -> str:
        """Return this screen's address, with some fields changed, or with None left out."""
        changes = {"note": None} | changes
        fields = [
            (name, value) for name, value in self.form.fields if name not in changes and value
        ]
        fields += [(name, str(value)) for name, value in changes.items() if value is not None]
        return f"{self.name or './'}?{urlencode(fields, errors='replace')}".removesuffix("?")

    def held_still(self, make_list: Callable[[], T]) -> T:
        """Return a screen's list. Straight after a change on it, that is the list as it was.

        So nothing slides under the pointer, until the screen is next loaded.
        """
        key = (self.name, self.library.release_digest)
        if self.note:
            self.kept, self.note.kept = self.note.kept, None
        if (kept := self.memory.lists.get(self.kept)) and kept[:2] == key:
            return cast(T, kept[2])
        made = make_list()
        self.kept = self.memory.lists.add((*key, made))
        return made

    def show(self, template: str, status: int = 200, /, **values: object) -> Reply:
        values |= {
            "visit": self,
            "form": self.form,
            "words": self.words,
            "note": self.note,
            "here": self.here(),
            "screen_id": secrets.token_hex(8),
            "undoable": list(self.memory.undoable.things.items())[-1:],
        }
        return Reply(render(template, values), status)

    # Answering a form

    @property
    def back(self) -> str:
        """The screen that a form came from."""
        place = self.form.text("back")
        return place if _OWN_ADDRESS.fullmatch(place) else "./"

    def noted(self, note: Note, place: str = "") -> str:
        """Return the address of `place`, or of the form's own screen, with a note on it."""
        anchor = "" if place else quote(self.form.text("at"), errors="replace")
        place = place or self.back
        address = f"{place}{'&' if '?' in place else '?'}note={self.memory.notes.add(note)}"
        return f"{address}#{anchor}" if anchor else address

    def tell(self, text: str, place: str = "") -> Reply:
        return go(self.noted(Note(text), place))

    def changed(
        self, text: str, place: str = "", undo: Callable[[], object] | None = None
    ) -> Reply:
        """Say what was changed, and offer to undo it. By default that is what the library did."""
        revert = undo or partial(self.library.undo, self.library.changes)
        self.memory.undoable.add(Undoable(text, revert, self.kept))
        return go(self.noted(Note(text, kept=self.kept, offers_undo=True), place))

    def failed(self, error: Exception) -> Reply:
        """Go back to the form, with what was typed in it and what went wrong."""
        choice = error.choice if isinstance(error, ChoiceNeeded) else ""
        typed = Form(self.form.fields)
        return go(self.noted(Note(self.explain(error), True, choice, typed, self.kept)))

    def explain(self, error: Exception) -> str:
        """The text of an unexpected error may quote a rating, and is not used."""
        if isinstance(error, UnknownId):
            return "That title is not in this catalogue. Try searching for it by name."
        if isinstance(error, UserError):
            return self.plain(error)
        if isinstance(error, OSError):
            return (
                f"{error.strerror or 'A file could not be used'}. "
                "Check the path, its permissions and the free space, then try again."
            )
        if isinstance(error, MemoryError):
            return "This device ran out of memory. Close other tabs or programs, and try again."
        report_bug(error)
        where = "the browser's console" if self.in_app else "the terminal"
        return f"This is a bug in quietpick. Please report the lines that it wrote in {where}."

    def slowly(self, title: str, work: Callable[[Job], Reply], can_cancel: bool = False) -> Reply:
        """Hand slow work to the shell, and show its progress if it is not done at once."""

        def guarded(job: Job) -> str:
            try:
                return work(job).location
            except Exception as error:
                return self.failed(error).location

        def cancelled() -> str:
            return self.noted(Note("Cancelled. Nothing was changed.", typed=Form(self.form.fields)))

        job = Job(title, guarded, cancelled if can_cancel else None)
        self.shell.start(job)
        return go(job.place or f"progress?job={self.memory.jobs.add(job)}")
