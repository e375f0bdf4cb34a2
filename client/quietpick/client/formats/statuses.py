"""Deciding what a row without a rating is: seen, on the watchlist or hidden."""

import re
from collections.abc import Iterable

from quietpick.client.entries import Kind
from quietpick.client.errors import TableQuestion
from quietpick.client.formats import values
from quietpick.client.formats.columns import ColumnsByRole, unused
from quietpick.client.formats.export import Table
from quietpick.client.formats.services import PLAIN, Service
from quietpick.client.formats.services.quirks import Cells
from quietpick.client.reading import Choices
from quietpick.shared.errors import ChoiceNeeded
from quietpick.shared.text.tables import label

_SHOWN = 8
_LISTS = (Kind.SEEN, Kind.WATCHLIST, Kind.AVAILABLE, Kind.HIDDEN)
_GIVEN_UP = re.compile("finish|dnf|abandon|reading")


def unrated_kind(table: Table, service: Service, columns: ColumnsByRole, choices: Choices) -> Kind:
    """Say what a row is that has neither a rating nor a status."""
    named = values.kind_named(table.name)
    kind = choices.unrated or (service.unrated if service.own_shelves else named or service.unrated)
    if kind or "rating" in columns or "status" in columns:
        return kind or Kind.SEEN
    others = ", ".join(table.header[at].strip()[:40] for at in unused(table.header, columns)[:12])
    message = f"{table.name} has no column of ratings, so say what the list is."
    if service.source == "list":
        raise ChoiceNeeded(
            f"{table.name} has no header, so each line is taken for a title. Say what the list is. "
            "If it is a table, add a first line such as title,year,rating.",
            "unrated",
            _LISTS,
        )
    if others and service is PLAIN:
        message += f" If one of {others} is your rating, say which column that is."
    raise TableQuestion(message, "unrated", _LISTS)


def status_kinds(
    name: str, rows: Iterable[Cells], service: Service, choices: Choices, notes: list[str]
) -> dict[str, Kind | None]:
    """Return what each status word means. None is the same as no word."""
    known: dict[str, Kind | None] = {**values.STATUSES, "": None, "na": None}
    known |= dict.fromkeys(values.YES, Kind.SEEN) | dict.fromkeys(values.NO, Kind.WATCHLIST)
    words = dict.fromkeys(row.get("status", "") for row in rows)
    if any(word.isdigit() and word not in known for word in words):
        del known["0"], known["1"]  # these are codes, not no and yes
    if not choices.unrated and any(word.lower() in values.YES for word in words):
        known[""] = Kind.WATCHLIST  # in a column of ticks, no tick is a no
    known |= {label(word) or word: kind for word, kind in choices.statuses.items()}
    keys = {word: label(word) or word * (word not in values.BLANKS) for word in words}
    unknown = [word for word, key in keys.items() if key not in known]
    shown = ", ".join(word[:40] for word in unknown[:_SHOWN]) + ", ..." * (len(unknown) > _SHOWN)
    if unknown and service.own_shelves:
        known |= {keys[word]: Kind.SEEN for word in unknown if _GIVEN_UP.search(keys[word])}
        notes.append(f"Shelves of your own count as the watchlist, unless begun or dated: {shown}.")
    elif unknown and not choices.unrated:
        raise ChoiceNeeded(
            f"{name} has status words that quietpick does not know: {shown}. "
            "Say whether each means seen, watchlist or hidden. Nothing was imported.",
            "statuses",
            [f"{unknown[0][:40]}={kind}" for kind in _LISTS[:2]],
        )
    return {word: known.get(key) for word, key in keys.items()}


def kind_of(row: Cells, statuses: dict[str, Kind | None], unrated: Kind, service: Service) -> Kind:
    """On a shelf of the member's own, a book that has a date of reading has been read."""
    if kind := statuses.get(row.get("status", "")):
        return kind
    return Kind.SEEN if service.own_shelves and "date" in row else unrated
