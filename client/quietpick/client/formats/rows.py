"""Turning the rows of a table into entries, as its service's record describes them."""

import re
from collections import Counter
from pathlib import PurePath

from quietpick.client.entries import Entry, Kind
from quietpick.client.errors import TableQuestion
from quietpick.client.formats import values
from quietpick.client.formats.columns import ColumnsByRole, assign, unused
from quietpick.client.formats.export import Export, Table
from quietpick.client.formats.references import reference_of
from quietpick.client.formats.scales import with_scale
from quietpick.client.formats.services import Service
from quietpick.client.formats.services.quirks import Cells
from quietpick.client.formats.statuses import kind_of, status_kinds, unrated_kind
from quietpick.client.reading import Choices
from quietpick.shared.errors import ChoiceNeeded, UserError
from quietpick.shared.release.model import DAY, Scale
from quietpick.shared.text.dates import dates_by_line, is_date
from quietpick.shared.text.tables import NumberedRow, at_most, is_total, parse_number
from quietpick.shared.titles.spelling import tidy

_SHOWN = 5
_PART_OF_A_LIST = re.compile(r"(shows|seasons|episodes|-\d+)\.\w+$", re.I)
_YEAR = re.compile(r"(18|19|20)\d\d")


class _OffScale(ValueError):
    """Where members choose their own scale, this says that the assumed one is wrong."""


def read_table(table: Table, choices: Choices, packed: bool = False) -> Export:
    """Read any table but a backup. `packed` says that the export's other files came with it."""
    cells = list(at_most(table.rows, table.name))
    try:
        service, columns = assign(table, cells, choices)
        unrated = unrated_kind(table, service, columns, choices)
    except TableQuestion as question:
        question.header, question.rows = table.header, [row for _, row in cells[:_SHOWN]]
        raise
    notes = list(table.notes)
    rows = _rows(table, cells, service, columns, choices)
    profiles = sorted({row["person"] for row in rows.values() if "person" in row})
    times = _times(table, rows, service, choices, notes)
    _skip_withdrawn(rows, times)
    skipped = Counter(row["skip"] for row in rows.values() if "skip" in row)
    notes += [f"Rows {reason} were passed over: {count:,}." for reason, count in skipped.items()]
    rows = {line: row for line, row in rows.items() if "skip" not in row}
    if service.is_collection and skipped and not rows and not choices.unrated:
        raise ChoiceNeeded(
            f"Nothing in {table.name} is marked as played or rated. Say what its titles are.",
            "unrated",
            [Kind.AVAILABLE, Kind.SEEN],
        )

    entries = _entries(table, rows, times, service, unrated, choices, notes)
    source, complete = service.source, _complete(table.name, service, columns, choices, packed)
    if choices.unrated is Kind.AVAILABLE:
        source, complete = _collection(table, service), frozenset([Kind.AVAILABLE])
        entries = {line: entry._replace(source=source) for line, entry in entries.items()}
    # A row that could not be read may be one that would otherwise count as gone.
    is_whole = table.whole and not any("title" in rows[line] for line in rows.keys() - entries)
    used = {(entry.low, entry.high) for entry in entries.values() if entry.rating is not None}
    low, high = used.pop() if len(used) == 1 else (None, None)
    export = Export(
        table.name,
        service.name,
        {role: ", ".join(table.header[at].strip() for at in own) for role, own in columns.items()},
        [table.header[at].strip() for at in unused(table.header, columns)],
        None if low is None or high is None else Scale(low, high),
        list(entries.values()),
        complete if is_whole else frozenset(),
        source,
        notes=notes,
        rating_dates=service.rating_dates,
        profiles=profiles,
        places=[f"{table.unit} {line}" for line in entries],
    )
    return with_scale(export, service.scale) if service.scale else export


def _rows(
    table: Table,
    cells: list[NumberedRow],
    service: Service,
    columns: ColumnsByRole,
    choices: Choices,
) -> dict[int, Cells]:
    """Return each row's cells by role. One that is not the user's history gets a `skip`."""
    rows = {line: row for line, own in cells if (row := _row(own, columns, table, service))}
    if choices.profile is not None:
        for row in rows.values():
            if profile_key(row.get("person", choices.profile)) != profile_key(choices.profile):
                row["skip"] = "of other profiles"
    if cells and service.source != "list" and not service.is_collection:
        line, last = cells[-1]
        if _is_summary(last, rows.get(line, {})):
            rows[line]["skip"] = "that sum up the table"
    only_history = service.is_collection and not choices.unrated
    for row in rows.values():
        if choices.unrated is Kind.AVAILABLE:  # to own a title says nothing of one's taste
            for role in ("rating", "status", "date", "added"):
                row.pop(role, None)
        elif only_history and "status" not in row and not parse_number(row.get("rating", "")):
            row.setdefault("skip", "that were neither played nor rated")
    return rows


def _skip_withdrawn(rows: dict[int, Cells], times: dict[int, float]) -> None:
    def title(row: Cells) -> tuple[str, str]:
        return profile_key(row.get("person", "")), tidy(row.get("title", ""))

    latest: dict[tuple[str, str], float] = {}
    for line, row in rows.items():
        if "withdraws" in row and line in times:
            latest[title(row)] = max(times[line], latest.get(title(row), 0))
    for line, row in rows.items() if latest else ():
        if times.get(line, 0) < latest.get(title(row), 0):
            row.setdefault("skip", "with a rating that was later withdrawn")


def _entries(
    table: Table,
    rows: dict[int, Cells],
    times: dict[int, float],
    service: Service,
    unrated: Kind,
    choices: Choices,
    notes: list[str],
) -> dict[int, Entry]:
    """A service's own file is not the user's to mend, so a few bad rows in it are passed over."""
    statuses = status_kinds(table.name, rows.values(), service, choices, notes)
    scale = choices.scale if service.scale is None or service.own_scales else service.scale
    entries, faults, must_mend = {}, [], service.hand_made
    for line, row in rows.items():
        kind = unrated if unrated is Kind.AVAILABLE else kind_of(row, statuses, unrated, service)
        try:
            entries[line] = _entry(row, service, scale, kind, times.get(line))
        except ValueError as error:
            must_mend |= service.own_scales and isinstance(error, _OffScale)
            faults.append(f"{table.unit} {line}: {error}")
    if faults and (must_mend or len(faults) > len(entries)):
        raise UserError(f"{table.name}, {faults[0]} Nothing was imported.")
    if faults:
        causes = "; ".join(fault.partition(". ")[0] for fault in faults[:_SHOWN])
        notes.append(f"Rows that cannot be read were passed over: {len(faults):,} ({causes}).")
    return entries


def _collection(table: Table, service: Service) -> str:
    """Name a collection, so that a later import of it can be told from one of another."""
    if service.source in ("folder", "calibre"):
        return f"{service.source} {table.name}".encode(errors="replace").decode()
    name = re.sub(r" ?\(\d+\)$", "", PurePath(table.name).stem)  # a browser numbers its downloads
    return f"{service.source} {name}".encode(errors="replace").decode()


def profile_key(name: str) -> str:
    return tidy(name).casefold()


def _row(cells: list[str], columns: ColumnsByRole, table: Table, service: Service) -> Cells:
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


def _is_summary(cells: list[str], row: Cells) -> bool:
    """Say whether a table's last row is a spreadsheet's total, and not a film of that name."""
    return bool(row) and is_total(cells) and not _YEAR.fullmatch(row.get("year", ""))


def _times(
    table: Table, rows: dict[int, Cells], service: Service, choices: Choices, notes: list[str]
) -> dict[int, float]:
    texts = {
        line: _date(row, "date") or _date(row, "added")
        for line, row in rows.items()
        if "skip" not in row or "withdraws" in row
    }
    odd = set() if service.hand_made else {t for t in set(texts.values()) if t and not is_date(t)}
    if lines := [line for line, text in texts.items() if text in odd]:
        notes.append(
            f"Dates that cannot be read were passed over: {len(lines):,} "
            f"(the first is at {table.unit} {lines[0]})."
        )
        texts |= dict.fromkeys(lines, "")
    try:
        times = dates_by_line(table.name, texts, choices.dates)
    except ChoiceNeeded:
        if not service.date_order:
            raise
        times = dates_by_line(table.name, texts, service.date_order)
    # A service writes the start of 1970 for a day that it does not know.
    return {line: at for line, at in times.items() if service.hand_made or not 0 <= at < DAY}


def _date(row: Cells, role: str) -> str:
    text = row.get(role, "")
    # MyAnimeList writes zeros for the parts that it does not know.
    text = re.sub(r"(-00)+$", "", text) if text.endswith("-00") and len(text) == 10 else text
    return "" if text.lower() in values.BLANKS or text.startswith("0000") else text


def _entry(
    row: Cells, service: Service, scale: Scale | None, unrated: Kind, at: float | None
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
        raise _OffScale(f"the rating is off the scale of {scale}. Correct it, or leave it empty.")
    return Entry(Kind.RATED, reference, rating, scale.low, scale.high, at, service.source)


def _complete(
    name: str, service: Service, columns: ColumnsByRole, choices: Choices, packed: bool
) -> frozenset[Kind]:
    kinds = set(service.complete)
    if service.complete_if_named and (packed or not _PART_OF_A_LIST.search(name)):
        is_ratings = "rating" in name.lower().rpartition("/")[2]
        named = values.kind_named(name) or (Kind.RATED if is_ratings else None)
        if named and (named is Kind.RATED or choices.unrated in (None, named)):
            kinds.add(named)
    return frozenset(kinds if "rating" in columns else kinds - {Kind.RATED})
