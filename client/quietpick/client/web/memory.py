"""What the page keeps between requests. It is in memory alone, so that no address need hold it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from quietpick.client import ChoiceNeeded, Library, UserError
from quietpick.client.library import screens
from quietpick.client.reading import File, Reading
from quietpick.client.results import Guest, ImportReport, Synced
from quietpick.client.web.messages import Form, Reply

T = TypeVar("T")

MAX_UNDO = 200


class Numbered(Generic[T]):
    """The latest few things of one sort. An address or a form names one by its number."""

    def __init__(self, most: int) -> None:
        self._most, self._numbers = most, count(1)
        self.things: dict[int | None, T] = {}

    def add(self, thing: T) -> int:
        number = next(self._numbers)
        self.things[number] = thing
        self.things.pop(number - self._most, None)
        return number

    def get(self, number: int | None) -> T | None:
        return self.things.get(number)

    def pop(self, number: int | None) -> T | None:
        return self.things.pop(number, None)


class Undoable(NamedTuple):
    """A change, described by `text`. `revert` undoes it, and may return an address to go to.

    `kept` is the number of the list on which it was made, if that list holds still.
    """

    text: str
    revert: Callable[[], object]
    kept: int | None = None


@dataclass
class Note:
    """What came of a form. If it `failed`, `typed` is that form and `choice` one that it lacked.

    The screen that first shows the note shows the list numbered `kept` again, if there is one.
    """

    text: str
    failed: bool = False
    choice: str = ""
    typed: Form = Form()  # noqa: RUF009
    kept: int | None = None
    offers_undo: bool = False


class Cancelled(UserError):
    """The user stopped a job."""


@dataclass
class Job:
    """Slow `work`, which returns the address that shows what came of it. That is then `place`."""

    title: str
    work: Callable[["Job"], str]
    if_cancelled: Callable[[], str] | None = None
    step: str = "Starting"
    share: float = 0.0
    place: str = ""
    cancelled: bool = False
    on_progress: Callable[[str, float], object] | None = None

    def run(self) -> None:
        self.place = self.work(self)

    def progress(self, step: str, share: float) -> None:
        if self.cancelled:
            raise Cancelled("Cancelled.")
        self.step, self.share = step, share
        if self.on_progress:
            self.on_progress(step, share)


@dataclass
class PendingFiles:
    """Files that wait for an answer to a `question`, or for consent to what the `report` says.

    They came from the screen `back`. If they are a friend's, `friend` is the friend's name.
    """

    files: Sequence[File]
    reading: Reading
    back: str
    friend: str = ""
    question: ChoiceNeeded | None = None
    report: ImportReport | None = None


class Friend(NamedTuple):
    """A guest's history names the items of one release, and is no use with another."""

    guest: Guest
    release_digest: str


class Shell(NamedTuple):
    """What differs between `quietpick open` and the app.

    `start` begins a job, and may return before it is done. A `lock` keeps forms from being handled
    at the same time. The app alone has a site, with a name, and `sync_site` gets its catalogue.
    """

    open_library: Callable[[str], Library]
    start: Callable[[Job], None]
    lock: AbstractContextManager[object] = nullcontext()
    site_name: str = "quietpick"
    sync_site: Callable[[bool], Synced] | None = None


class Memory:
    """One library, and what the page remembers of it.

    `lists` holds what screens last showed, each with the screen's name and the release's digest.
    `last_form` is the latest form that was carried out, with its answer.
    """

    def __init__(self, library: Library) -> None:
        self.library = library
        self.notes = Numbered[Note](20)
        self.undoable = Numbered[Undoable](MAX_UNDO)
        self.lists = Numbered[tuple[str, str, Any]](20)
        self.jobs = Numbered[Job](20)
        self.uploads = Numbered[PendingFiles](1)
        self.friends = Numbered[Friend](50)
        self.skipped: list[str] = []
        self.last_form: tuple[object, Reply] | None = None

    def forget_history(self) -> None:
        """Drop everything that could tell or restore what the library held."""
        for numbered in (self.notes, self.undoable, self.lists, self.jobs, self.uploads):
            numbered.things.clear()
        self.skipped.clear()
        self.last_form = None


class Memories:
    """Each library has its own address, so that two tabs cannot mix them up.

    `sync_failure` says why the app's own latest look for a catalogue failed, if it did.
    """

    def __init__(self, shell: Shell) -> None:
        self.shell, self.sync_failure = shell, ""
        self.by_name: dict[str, Memory] = {}

    def of(self, name: str) -> Memory:
        library = self.shell.open_library(name)
        return self.by_name.setdefault(library.name, Memory(library))

    def prepare(self) -> None:
        """Get ready for the next request while the user reads. If that fails, it will say why."""
        for memory in list(self.by_name.values()):
            with suppress(UserError, OSError):
                screens.prepare(memory.library)
