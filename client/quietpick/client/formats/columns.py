"""Recognising a table's service, and deciding which column has which role."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from quietpick.client.errors import TableQuestion
from quietpick.client.formats.export import Table
from quietpick.client.formats.services import PLAIN, SERVICES, Service
from quietpick.client.formats.values import BLANKS, NO, YES, split_scale
from quietpick.client.reading import Choices
from quietpick.shared.errors import UserError
from quietpick.shared.text.tables import label

ColumnsByRole = dict[str, list[int]]
"""Each role's positions in the table."""

NAMING = ("title", "other_title", "imdb", "tmdb", "goodreads", "isbn", "isbn13", "item_id")
"""The roles that say which item a row is about."""

_SHOWN = 12
_SERVICE_SCORE = 100  # more than any count of roles
_ANYBODYS_RATING = {"rating", "score", "stars"}
_OF_MONEY = re.compile(
    "amount|balance|debit|iban|paid(in|out)|money(in|out)|betrag|montant|importe|saldo"
)
_IMDB_ID = re.compile(r"(.*/title/)?tt\d{7,8}(/.*)?")


class Header(NamedTuple):
    """A table's columns: as spelt, as labels, and the cells under each."""

    name: str
    spelt: Sequence[str]
    labels: Sequence[str]
    rows: Sequence[tuple[int, list[str]]]

    def values(self, at: int) -> set[str]:
        return {cells[at].lower() for _, cells in self.rows}.difference(BLANKS)

    def listed(self, positions: Sequence[int]) -> str:
        names = [self.spelt[at][:40] for at in positions if self.spelt[at]]
        return ", ".join(names[:_SHOWN]) + (", ..." if len(names) > _SHOWN else "")

    def ask(self, problem: str, role: str, positions: Sequence[int]) -> TableQuestion:
        """Ask which column has a role, with the first few of `positions` as examples."""
        examples = [f"{role}={self.spelt[at][:40]}" for at in positions if self.spelt[at]][:3]
        return TableQuestion(f"{self.name} {problem}", "columns", examples or [f"{role}=NAME"])


@cache
def _labels(names: str) -> tuple[str, ...]:
    return tuple(map(label, names.split(",")))


def service_of(labels: Sequence[str], file_name: str = "") -> Service:
    present = set(labels)
    for service in SERVICES:
        if any(present.issuperset(_labels(mark)) for mark in service.marks) and (
            not service.file_name or service.file_name.search(file_name)
        ):
            return service
    return PLAIN


def header_score(labels: tuple[str, ...], choices: Choices) -> int:
    """Say how much a line looks like the header. One that cannot name an item scores 0."""
    roles = {role for role, names in PLAIN.columns.items() if set(_labels(names)) & set(labels)}
    roles |= {role for role, name in choices.columns.items() if name and label(name) in labels}
    if service_of(labels) is not PLAIN:
        return _SERVICE_SCORE + len(roles)
    return 0 if roles.isdisjoint(NAMING) else len(roles)


def assign(
    table: Table, rows: Sequence[tuple[int, list[str]]], choices: Choices
) -> tuple[Service, ColumnsByRole]:
    """Return the table's service and its columns, or ask where one is in doubt."""
    spelt = [name.strip() for name in table.header]
    header = Header(table.name, spelt, list(map(label, spelt)), rows)
    service = service_of(header.labels, table.name)
    chosen = _chosen(header, service, choices)
    if service is PLAIN:
        columns = _plain_columns(header, chosen)
    else:
        columns = {
            role: [header.labels.index(name) for name in _labels(names) if name in header.labels]
            for role, names in service.columns.items()
        }
    columns = {role: at for role, at in (columns | chosen).items() if at}
    rest = unused(spelt, columns)
    if service is PLAIN and not chosen and columns.keys().isdisjoint(("rating", "year", "author")):
        _check_not_accounts(header)
    if columns.keys().isdisjoint((*NAMING, "show", "episode")):
        raise header.ask(
            "has no column that is known to hold titles or ids. "
            f"Its columns are: {header.listed(range(len(spelt)))}. Say which one has the titles.",
            "title",
            [at for at in rest if any(cell[:1].isalpha() for cell in header.values(at))],
        )
    stray = [at for at in rest if header.labels[at] in _labels(PLAIN.columns["rating"])]
    if stray and "rating" not in columns | chosen:
        problem = f"looks like {service.name}, which has no column {header.listed(stray)}."
        raise header.ask(f"{problem} Say if that is your own rating.", "rating", stray)
    return service, columns


def _check_not_accounts(header: Header) -> None:
    if money := [at for at, name in enumerate(header.labels) if _OF_MONEY.match(name)]:
        raise UserError(
            f"{header.name} looks like a bank statement, as it has the column "
            f"{header.listed(money[:1])}. Choose a file of titles, or remove that column."
        )


def unused(spelt: Sequence[str], columns: ColumnsByRole) -> list[int]:
    used = {at for positions in columns.values() for at in positions}
    return [at for at, name in enumerate(spelt) if at not in used and name.strip()]


def _chosen(header: Header, service: Service, choices: Choices) -> ColumnsByRole:
    """Return the columns that the user named. A service's file needs none, so it may lack them."""
    chosen: ColumnsByRole = {}
    for role, name in choices.columns.items():
        if role not in PLAIN.columns:
            raise UserError(f"{role!r} is no role. A column can be: {', '.join(PLAIN.columns)}.")
        found = [at for at, spelt in enumerate(header.spelt) if spelt == name.strip()]
        found = found or [at for at, own in enumerate(header.labels) if own == label(name) != ""]
        if not name:
            chosen[role] = []
        elif found:
            chosen[role] = found[:1]
        elif service is PLAIN:
            raise UserError(
                f"{header.name} has no column {name!r}. "
                f"Its columns are: {header.listed(range(len(header.spelt)))}."
            )
    return chosen


def _plain_columns(header: Header, chosen: ColumnsByRole) -> ColumnsByRole:
    """Take a column only where its name, and if need be its cells, leave no doubt."""
    free = unused(header.spelt, chosen)
    labels = {at: header.labels[at] for at in free}
    for at in free:
        if (bare := label(split_scale(header.spelt[at])[0])) in _labels(PLAIN.columns["rating"]):
            labels[at] = bare
    columns: ColumnsByRole = {}
    for role, names in PLAIN.columns.items():
        fitting = [at for name in _labels(names) for at in free if labels[at] == name]
        fitting = [at for at in fitting if role not in chosen and _holds(header, at, role)]
        if not fitting:
            continue
        best = labels[fitting[0]]
        rivals = _ANYBODYS_RATING if best in _ANYBODYS_RATING else {best}
        same = [at for at in fitting if labels[at] in rivals]
        same = [at for at in same if header.values(at)] or same[:1]
        if len(same) > 1 and role in ("title", "rating"):
            problem = f"has several columns that may be the {role}: {header.listed(same)}."
            raise header.ask(f"{problem} Say which it is.", role, same)
        columns[role] = same[:1]
    return _with_certain_ids(header, columns, chosen)


def _holds(header: Header, at: int, role: str) -> bool:
    """Tell whether a column named "watched" or "read" holds dates, or else yes and no."""
    if header.labels[at] not in ("watched", "seen", "read"):
        return True
    values = header.values(at).difference(YES, NO)
    is_dated = any(character.isdigit() for value in values for character in value)
    return is_dated == (role == "date") and bool(header.values(at))


def _with_certain_ids(
    header: Header, columns: ColumnsByRole, chosen: ColumnsByRole
) -> ColumnsByRole:
    """An id counts if its form or its column's name says whose it is, or a title can check it."""
    rest = unused(header.spelt, columns | chosen)
    for at in rest if "imdb" not in columns else ():
        is_id = header.labels[at] in ("id", "url", "link")
        if is_id and (values := header.values(at)) and all(map(_IMDB_ID.fullmatch, values)):
            columns["imdb"] = [at]
    if "item_id" in columns and "title" not in columns | chosen:
        (at,) = columns["item_id"]
        if header.labels[at] == "item" and not any(map(str.isdigit, header.values(at))):
            columns["title"] = [at]
        elif header.labels[at] != "itemid" and rest:
            del columns["item_id"]
    return columns
