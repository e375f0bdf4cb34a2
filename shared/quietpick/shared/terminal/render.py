"""Tables and progress bars that fit the terminal.

The table is written by hand because both libraries miss the commands' speed target, which leaves
about 0.08 s for all of the work: 20,000 rows take tabulate 0.25 s, and rich 4.6 s.
"""

import os
import shutil
import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from quietpick.shared.terminal.program import printable

_NARROWEST = 12


def print_table(
    heads: Sequence[str], rows: Sequence[Sequence[str]], notes: Sequence[str] = ()
) -> None:
    """Print aligned columns. A head that starts with ">" aligns right; a note goes under its row.

    On a terminal the widest column wraps. In a pipe each row is one line.
    """
    room, right = _room(), [head.startswith(">") for head in heads]
    table = [[head.lstrip(">") for head in heads], *rows]
    columns = [_printable_column(column) for column in zip(*table, strict=True)]
    widths = [max(map(_width, column)) for column in columns]
    while (excess := sum(widths) + 2 * (len(widths) - 1) - room) > 0 and max(widths) > _NARROWEST:
        widths[widths.index(max(widths))] -= min(excess, max(max(widths) // 8, 1))
    indent = widths[0] + 2 if right[0] else 2
    plain = "  ".join(
        f"{{:{'<>'[side]}{width}}}" for side, width in zip(right, widths, strict=True)
    )
    whole = len(plain.format(*[""] * len(widths)))
    lines = []
    for number, row in enumerate(zip(*columns, strict=True)):
        line = plain.format(*row)
        own = (
            [line.rstrip()]
            if len(line) == whole and line.isascii()
            else _fitted(row, widths, right)
        )
        lines += own if number else [_styled(line, 1) for line in own]
        if number and notes and notes[number - 1]:
            parts = (printable(part.strip()) for part in notes[number - 1].split("\n"))
            wrapped = [
                line for part in parts for line in _wrap(part, max(room - indent, _NARROWEST))
            ]
            lines += [" " * indent + _styled(line, 2) for line in wrapped]
    print("\n".join(lines))


def _printable_column(cells: Sequence[str]) -> Sequence[str]:
    return cells if "".join(cells).isprintable() else list(map(printable, cells))


def _fitted(row: Sequence[str], widths: list[int], right: list[bool]) -> list[str]:
    """Lay out a row that has to wrap, or whose letters are not all one cell wide."""
    depths = zip_longest(*map(_wrap, row, widths), fillvalue="")
    return ["  ".join(map(_pad, parts, widths, right)).rstrip() for parts in depths]


def print_fields(fields: Mapping[str, str]) -> None:
    """Print labelled values, leaving out the empty ones."""
    width = max(map(len, fields))
    room = max(_room() - width - 2, _NARROWEST)
    for name, value in fields.items():
        # A path or an address stays whole, so that it can be copied.
        lines = _wrap(printable(value), room) if " " in value else [printable(value)]
        for depth, line in enumerate(lines if value else ()):
            print(_styled(f"{'' if depth else name:<{width}}", 1), line, sep="  ")


def print_text(text: str, indent: int = 0) -> None:
    """Print a paragraph, wrapped if it goes to a terminal."""
    print("\n".join(" " * indent + line for line in _wrap(printable(text), _room() - indent)))


def _room() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 10**6


def _styled(text: str, code: int) -> str:
    plain = (
        os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty()
    )
    return text if plain else f"\x1b[{code}m{text}\x1b[0m"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c)
    )


def _pad(text: str, width: int, right: bool) -> str:
    gap = " " * (width - _width(text))
    return gap + text if right else text + gap


def _wrap(text: str, width: int) -> list[str]:
    if _width(text) <= width:
        return [text]
    import textwrap

    return textwrap.wrap(text, max(width * len(text) // max(_width(text), len(text)), 1)) or [""]


@contextmanager
def progress() -> Iterator[Callable[[str, float], None]]:
    """Yield a function that reports a step and the share of it that is done, on standard error."""
    if not sys.stderr.isatty():
        announced = set()

        def announce(step: str, share: float) -> None:
            if step not in announced:
                announced.add(step)
                print(f"{printable(step)}...", file=sys.stderr)

        yield announce
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(
        *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("", total=1.001)  # never quite done, which would stop its clock
        yield lambda step, share: bar.update(task, description=step, completed=share)
