"""Turning the rows of a table into entries, as its service's record describes them."""

import re
from collections import Counter
from collections.abc import Iterable

from quietpick.client.entries import Entry, Kind
from quietpick.client.formats import values
from quietpick.client.formats.cells import Table
from quietpick.client.formats.columns import Columns, assign, unused
from quietpick.client.formats.export import Choices, Export
from quietpick.client.formats.references import reference_of
from quietpick.client.formats.scales import with_scale
from quietpick.client.formats.services import PLAIN, Service
from quietpick.client.formats.services.quirks import Row
from quietpick.shared.errors import ChoiceNeeded, UserError
from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import dates_by_line
from quietpick.shared.text.tables import at_most, is_total, label
from quietpick.shared.titles.spelling import tidy

_SHOWN = 8
_LISTS = (Kind.SEEN, Kind.WATCHLIST, Kind.HIDDEN)
_PART_OF_A_LIST = re.compile(r"(shows|seasons|episodes|-\d+)\.\w+$", re.I)
_YEAR = re.compile(r"(18|19|20)\d\d")
_GIVEN_UP = re.compile("finish|dnf|abandon|reading")


def read_table(table: Table, choices: Choices, packed: bool = False) -> Export:
    """Read any table but a backup. `packed` says that the export's other files came with it."""
    cells = list(at_most(table.rows, table.name))
    service, columns = assign(table, cells, choices)
    rows = {line: row for line, it in cells if (row := _row(it, columns, table, service))}
    profiles = sorted({row["person"] for row in rows.values() if "person" in row})
    if choices.profile is not None:
        for row in rows.values():
            if profile_key(row.get("person", choices.profile)) != profile_key(choices.profile):
                row["skip"] = "of other profiles"
    if cells and _is_summary(cells[-1][1], rows.get(cells[-1][0], {})):
        rows[cells[-1][0]]["skip"] = "that sum up the table"
    skipped = Counter(row["skip"] for row in rows.values() if "skip" in row)
    notes = [f"Rows {reason} were passed over: {count:,}." for reason, count in skipped.items()]
    rows = {line: row for line, row in rows.items() if "skip" not in row}

    unrated = _unrated(table, service, columns, choices)
    statuses = _statuses(table.name, rows.values(), service, choices, notes)
    times = _times(table.name, rows, service, choices)
    is_open = service.scale is None or service.own_scales
    scale = choices.scale if is_open else service.scale
    entries = []
    for line, row in rows.items():
        try:
            kind = statuses.get(row.get("status", "")) or unrated
            entries.append(_entry(row, service, scale, kind, times.get(line)))
        except ValueError as error:
            raise UserError(
                f"{table.name}, {table.unit} {line}: {error} Nothing was imported."
            ) from None
    used = {(entry.low, entry.high) for entry in entries if entry.rating is not None}
    low, high = used.pop() if len(used) == 1 else (None, None)
    export = Export(
        table.name,
        service.name,
        {role: ", ".join(table.header[at].strip() for at in it) for role, it in columns.items()},
        [table.header[at].strip() for at in unused(table.header, columns)],
        None if low is None or high is None else Scale(low, high),
        entries,
        _complete(table.name, service, columns, choices, packed),
        service.source,
        notes=notes,
        rating_dates=service.rating_dates,
        profiles=profiles,
        places=[f"{table.unit} {line}" for line in rows],
    )
    return with_scale(export, service.scale) if service.scale else export


def profile_key(name: str) -> str:
    return tidy(name).casefold()


def _row(cells: list[str], columns: Columns, table: Table, service: Service) -> Row:
    row = {}
    for role, positions in columns.items():
        for at in positions:
            if cells[at]:
                row[role] = cells[at]
                if role == "rating":
                    row["rating_column"] = table.header[at]
                break
    if row and service.quirk:
        service.quirk(row)
    return row


def _is_summary(cells: list[str], row: Row) -> bool:
    """Say whether a table's last row is a spreadsheet's total, and not a film of that name."""
    return bool(row) and is_total(cells) and not _YEAR.fullmatch(row.get("year", ""))


def _unrated(table: Table, service: Service, columns: Columns, choices: Choices) -> Kind:
    """Say what a row is that has neither a rating nor a status."""
    named = values.kind_named(table.name)
    kind = choices.unrated or (service.unrated if service.own_shelves else named or service.unrated)
    if kind or "rating" in columns or "status" in columns:
        return kind or Kind.SEEN
    others = ", ".join(table.header[at].strip()[:40] for at in unused(table.header, columns)[:12])
    hint = f" If one of {others} is your rating, name it rating." if others else ""
    raise ChoiceNeeded(
        f"{table.name} has no column of ratings, so say what the list is."
        + (hint if service is PLAIN else ""),
        "unrated",
        _LISTS,
    )


def _statuses(
    name: str, rows: Iterable[Row], service: Service, choices: Choices, notes: list[str]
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
        notes.append(f"Shelves of your own count as the watchlist, unless begun: {shown}.")
    elif unknown and not choices.unrated:
        raise ChoiceNeeded(
            f"{name} has status words that quietpick does not know: {shown}. "
            "Say whether each means seen, watchlist or hidden. Nothing was imported.",
            "statuses",
            [f"{unknown[0][:40]}={kind}" for kind in _LISTS[:2]],
        )
    return {word: known.get(key) for word, key in keys.items()}


def _times(name: str, rows: dict[int, Row], service: Service, choices: Choices) -> dict[int, float]:
    texts = {line: _date(row, "date") or _date(row, "added") for line, row in rows.items()}
    try:
        return dates_by_line(name, texts, choices.dates)
    except ChoiceNeeded:
        if not service.date_order:
            raise
        return dates_by_line(name, texts, service.date_order)


def _date(row: Row, role: str) -> str:
    text = row.get(role, "")
    # MyAnimeList writes zeros for the parts that it does not know.
    text = re.sub(r"(-00)+$", "", text) if text.endswith("-00") and len(text) == 10 else text
    return "" if text.lower() in values.BLANKS or text.startswith("0000") else text


def _entry(
    row: Row, service: Service, scale: Scale | None, unrated: Kind, at: float | None
) -> Entry:
    reference, text = reference_of(row, service), row.get("rating", "")
    rating, top = values.parse_rating(text) or (None, None)
    if rating is None and text.lower() not in values.BLANKS:
        raise ValueError("the rating is not a number. Correct it, or leave it empty.")
    is_yet_to_come = unrated is Kind.WATCHLIST and "status" in row
    if rating is None or (rating == 0 and (service.zero_is_unrated or is_yet_to_come)):
        return Entry(unrated, reference, at=at, source=service.source)
    scale = Scale(0, top) if top else values.split_scale(row.get("rating_column", ""))[1] or scale
    if scale is None:
        return Entry(Kind.RATED, reference, rating, at=at, source=service.source)
    if not scale.low <= rating <= scale.high:
        raise ValueError(f"the rating is off the scale of {scale}. Correct it, or leave it empty.")
    return Entry(Kind.RATED, reference, rating, scale.low, scale.high, at, service.source)


def _complete(
    name: str, service: Service, columns: Columns, choices: Choices, packed: bool
) -> frozenset[Kind]:
    kinds = set(service.complete)
    if service.complete_if_named and (packed or not _PART_OF_A_LIST.search(name)):
        is_ratings = "rating" in name.lower().rpartition("/")[2]
        named = values.kind_named(name) or (Kind.RATED if is_ratings else None)
        if named and (named is Kind.RATED or choices.unrated in (None, named)):
            kinds.add(named)
    return frozenset(kinds if "rating" in columns else kinds - {Kind.RATED})
