"""How a caller names the files to read, and settles what they leave open."""

from collections.abc import Mapping
from os import PathLike
from typing import TypedDict

from quietpick.shared.release.model import Scale

File = str | PathLike[str] | tuple[str, bytes]
"""The path of a file, zip or folder, or a file's name and content."""


class Reading(TypedDict, total=False):
    """The keywords that settle what a file leaves open. docs/importing.md describes each."""

    scale: str | Scale | None
    dates: str | None
    unrated: str | None
    profile: str | None
    columns: Mapping[str, str]
    statuses: Mapping[str, str]
