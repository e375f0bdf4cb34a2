"""A saved answer of Jellyfin's or Plex's API."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from quietpick.client.formats.export import Table

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_JELLYFIN = (
    *("Name", "OriginalTitle", "ProductionYear", "Type", "ProviderIds.Imdb", "ProviderIds.Tmdb"),
    *("UserData.Played", "UserData.LastPlayedDate", "UserData.Rating"),
)
_PLEX = (
    "title",
    "originalTitle",
    "year",
    "type",
    "userRating",
    "viewCount",
    "lastViewedAt",
    "guid",
)


def from_json(name: str, answer: Mapping[str, Any]) -> Table | None:
    """Return the table of an answer whose nested keys have been joined by dots, if it is one."""
    if _is_list_of_records(items := answer.get("Items")):
        return _table(name, _JELLYFIN, items, answer.get("TotalRecordCount"))
    if "MediaContainer.size" not in answer and "MediaContainer.Metadata" not in answer:
        return None
    if not _is_list_of_records(videos := answer.get("MediaContainer.Metadata", [])):
        return None
    for video in videos:
        guids = video.get("Guid") if _is_list_of_records(video.get("Guid")) else []
        video["guid"] = _guids(video, guids)
    return _table(name, _PLEX, videos, answer.get("MediaContainer.totalSize"))


def from_plex_xml(name: str, container: "Element") -> Table:
    videos = [
        video.attrib | {"guid": _guids(video.attrib, (guid.attrib for guid in video.iter("Guid")))}
        for video in container
        if video.tag == "Video" or video.get("ratingKey")
    ]
    return _table(name, _PLEX, videos, container.get("totalSize"))


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(record, dict) for record in value)


def _guids(video: Mapping[str, Any], guids: Iterable[Mapping[str, Any]]) -> str:
    """Plex's older agents name one outside id in the video itself."""
    return " ".join(map(str, [video.get("guid", ""), *(guid.get("id", "") for guid in guids)]))


def _table(name: str, columns: Sequence[str], items: Any, total: object) -> Table:
    rows = []
    for number, item in enumerate(items, 1):
        cells = {key.lower(): value for key, value in item.items() if isinstance(value, str)}
        rows.append((number, [cells.get(column.lower(), "").strip() for column in columns]))
    if str(total).isdecimal() and int(str(total)[:12]) > len(rows):
        note = (
            f"This is one page: {len(rows):,} of the server's {int(str(total)[:12]):,} titles. "
            "Nothing counts as gone. Ask the server again, with no limit, for the rest."
        )
        return Table(name, columns, rows, "entry", whole=False, notes=[note])
    return Table(name, columns, rows, "entry")
