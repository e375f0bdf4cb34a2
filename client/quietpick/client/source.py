"""Remembering where releases come from, and who signs them."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from quietpick.client.home import Home
from quietpick.shared.errors import ChoiceNeeded
from quietpick.shared.files import replacing


class SyncSource(NamedTuple):
    """`root` is the TUF root from which the publisher's keys are followed."""

    place: str = ""
    mirrors: Sequence[str] = ()
    root: str = ""


def load_source(home: Home, lenient: bool = False) -> SyncSource:
    try:
        return SyncSource(**json.loads(home.source.read_bytes()))
    except FileNotFoundError:
        return SyncSource()
    except (ValueError, TypeError):
        if lenient:
            return SyncSource()
        raise ChoiceNeeded(
            f"{home.source} is damaged. Sync from your source again, and trust its keys anew.",
            "new_publisher",
        ) from None


def save_source(home: Home, source: SyncSource) -> None:
    with replacing(home.source, 0o600) as file:
        file.write(json.dumps(source._asdict()).encode())


def without_password(place: str) -> str:
    return re.sub("://[^/]*@", "://", place)
