"""Unpacking what an earlier release stored, and comparing it with what that release answered."""

import json
import tarfile
from pathlib import Path

from tests.support import qp


def unpack(commit):
    with tarfile.open(Path(__file__).with_name(f"{commit}.tar.gz")) as archive:
        archive.extractall(filter="data")


def answered(name):
    return json.loads(Path(f"answers/{name}.json").read_text())


def _matches(rows):
    return {
        (row["title"], row["year"]): (
            row["item_id"],
            row["state"],
            [candidate["item_id"] for candidate in row["candidates"]],
        )
        for row in rows
    }


def listed(command, fields):
    """Run a command that lists things, and keep only the fields that the old release gave."""
    return [{name: row[name] for name in fields} for row in qp(command, "--json").json]


def is_whole():
    for command in ("ratings", "seen", "watchlist", "hide"):
        assert listed(command, answered(command)[0]) == answered(command)
    assert _matches(qp("review", "--all", "--json").json) == _matches(answered("review"))
    return True
