"""What the page keeps between requests. It is in memory alone, so that no address need hold it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from threading import Event, Lock
from typing import Generic, NamedTuple, TypeVar

from quietpick.client import ChoiceNeeded, Library, UserError
from quietpick.client.library import screens
from quietpick.client.reading import Reading
from quietpick.client.results import Guest, ImportReport, ReleaseFacts, Saved

T = TypeVar("T")


class Numbered(Generic[T]):
    """The latest few things of one sort. An address or a form names one by its number."""

    def __init__(self, most: int) -> None:
        self._most, self._numbers, self._lock = most, count(1), Lock()
        self._things: dict[int | None, T] = {}

    def add(self, thing: T) -> int:
        with self._lock:
            number = next(self._numbers)
            self._things[number] = thing
            self._things.pop(number - self._most, None)
        return number

    def get(self, number: int | None) -> T | None:
        return self._things.get(number)

    def pop(self, number: int | None) -> T | None:
        return self._things.pop(number, None)

    def all(self) -> dict[int | None, T]:
        return self._things.copy()

    def clear(self) -> None:
        self._things.clear()


class Note(NamedTuple):
    """What came of a form. Restoring `saved` undoes it. `choice` is one that it needs."""

    text: str
    saved: Sequence[Saved] = ()
    failed: bool = False
    choice: str = ""


@dataclass
class Job:
    """Slow work. Once it is `done`, `place` is the address that shows what came of it."""

    title: str
    step: str = "Starting"
    share: float = 0.0
    place: str = "./"
    done: Event = field(default_factory=Event)

    def progress(self, step: str, share: float) -> None:
        self.step, self.share = step, share


@dataclass
class Upload:
    """Files that wait for an answer to a `question`, or for consent to what the `report` says."""

    files: Sequence[tuple[str, bytes]]
    of_guest: bool
    reading: Reading
    question: ChoiceNeeded | None = None
    report: ImportReport | None = None


class Friend(NamedTuple):
    """A guest's history names the items of one `release`, and is no use with another."""

    name: str
    guest: Guest
    release: ReleaseFacts

    def fits(self, release: ReleaseFacts) -> bool:
        return (self.release.about, self.release.items) == (release.about, release.items)


class Memory:
    """One library, and what the page remembers of it."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.notes = Numbered[Note](200)
        self.jobs = Numbered[Job](20)
        self.uploads = Numbered[Upload](1)
        self.friends = Numbered[Friend](50)
        self.skipped: list[str] = []


class Memories:
    """Each library has its own address, so that two tabs cannot mix them up."""

    def __init__(self) -> None:
        self._by_name: dict[str, Memory] = {}

    def of(self, name: str) -> Memory:
        library = Library.open(name=name)
        return self._by_name.setdefault(library.name, Memory(library))

    def prepare(self) -> None:
        """Get ready for the next request while the user reads. If that fails, it will say why."""
        for memory in list(self._by_name.values()):
            with suppress(UserError, OSError):
                screens.prepare(memory.library)
