"""The command that says what a library holds, and where."""

import math
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict

from quietpick.client import render
from quietpick.client.cli import common
from quietpick.client.cli.common import Json, Name, counted
from quietpick.client.entries import Kind
from quietpick.client.home import DEFAULT_LIBRARY, Home
from quietpick.client.source import load_source, without_password
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Scale
from quietpick.shared.terminal.program import say
from quietpick.shared.terminal.render import print_fields

_OLD_DAYS = 365
_BAR = 30


def status_command(as_json: Json = False, name: Name = DEFAULT_LIBRARY) -> None:
    """Show the source, the release, your counts and where the files are.

    Example:
      quietpick status --library books
    """
    home = Home.of(name)
    source = load_source(home)
    places = [without_password(place) for place in (source.place, *source.mirrors) if place]
    others = sorted(path.parent.name for path in home.folder.parent.glob(f"*/{home.store.name}"))
    facts: common.Record = {"library": name, "libraries": others, "folder": str(home.folder)}
    facts |= {"source": next(iter(places), None), "mirrors": places[1:], "release": None}
    fields = {"Library": name, "Others": ", ".join(it for it in others if it != home.folder.name)}
    fields |= {"Files": str(home.folder), "Source": ", ".join(places)}
    if not home.release.exists():
        fields["Release"] = "None yet. Get one with `quietpick sync SOURCE`."
        return render.print_json(facts) if as_json else print_fields(fields)

    with common.opened(name) as library:
        mine, waiting, release = library.history(), library.store.waiting(), library.release
    built, scale = time.strftime("%Y-%m-%d", time.gmtime(release.about.built)), library.scale
    bins = _histogram(mine.ratings.values(), scale)
    if as_json:
        about = asdict(release.about) | {"built": built, "age_days": _age(release)}
        facts["release"] = about | {
            "items": len(release.catalogue),
            "scale": [scale.low, scale.high],
        }
        counts = {
            "ratings" if kind is Kind.RATED else kind: len(mine.marked(kind)) for kind in Kind
        }
        return render.print_json(facts | counts | {"waiting": waiting, "histogram": bins})
    fields |= {
        "Release": f"{counted(len(release.catalogue), 'item')} on a scale of {scale}, "
        f"built {built} ({counted(_age(release), 'day')} old)",
        "Credit": " ".join(release.about.credit.split()),
        "Yours": ", ".join(
            [*(f"{len(mine.marked(k)):,} {k}" for k in Kind), f"{waiting:,} waiting for a match"]
        ),
    }
    print_fields(fields)
    if mine.ratings:
        print()
        for rating, count in reversed(bins.items()):
            bar = "#" * math.ceil(_BAR * count / max(bins.values()))
            print(f"{rating:>7}  {bar} {count or ''}".rstrip())
    warn_if_old(release)


def _histogram(ratings: Iterable[float], scale: Scale) -> dict[str, int]:
    steps = max(round(min((scale.high - scale.low) / scale.step, 10)), 1)
    counts = Counter(int((r - scale.low) / (scale.high - scale.low) * steps + 0.5) for r in ratings)
    return {f"{scale.at(step / steps):.4g}": counts[step] for step in range(steps + 1)}


def _age(release: Release) -> int:
    return max(int(time.time() - release.about.built) // 86400, 0)


def warn_if_old(release: Release) -> None:
    if _age(release) > _OLD_DAYS:
        say("This release is over a year old. If sync finds nothing newer, ask its publisher.")
