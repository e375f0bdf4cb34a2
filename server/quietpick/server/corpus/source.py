"""What was read from a file and what was passed over, for the operator's summary."""

from dataclasses import dataclass, replace

from quietpick.shared.text.tables import Layout

_LISTED = 12  # more names than this would bury the rest of a summary


@dataclass(frozen=True)
class TableSummary:
    """One table. `columns` gives, for each role, the column as the file spells it."""

    name: str
    columns: dict[str, str]
    passed_over: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, layout: Layout, columns: dict[str, int], *notes: str) -> "TableSummary":
        unused = (at for at in range(len(layout.header)) if at not in columns.values())
        read = {role: layout.spelled(at) for role, at in columns.items()}
        return cls(name, read, tuple(map(layout.spelled, unused)), notes)

    def __str__(self) -> str:
        read = ", ".join(
            role if role == column.casefold() else f"{role} from {column}"
            for role, column in self.columns.items()
        )
        unused = [f"passed over {listing(self.passed_over)}"] if self.passed_over else []
        return "; ".join([f"{self.name}: {read}", *unused, *self.notes])


def merged(parts: list[TableSummary]) -> tuple[TableSummary, ...]:
    """Put the parts that were read alike on one line."""
    groups: dict[str, list[TableSummary]] = {}
    for part in parts:
        groups.setdefault(str(replace(part, name="")), []).append(part)
    return tuple(
        replace(group[0], name=listing([part.name for part in group])) for group in groups.values()
    )


def listing(names: tuple[str, ...] | list[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more
