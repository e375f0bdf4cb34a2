"""The command that says what a library holds, and where."""

import math
from dataclasses import asdict

from quietpick.client import Library, wording
from quietpick.client.cli import output
from quietpick.client.cli.options import Json, Name
from quietpick.client.entries import Kind
from quietpick.client.results import ReleaseFacts, Status
from quietpick.client.wording import counted
from quietpick.shared.terminal.program import say
from quietpick.shared.terminal.render import print_fields

_BAR = 30


def status_command(as_json: Json = False, name: Name = None) -> None:
    """Show the source, the release, your counts and where the files are.

    Example:
      quietpick status --library books
    """
    status = Library.open(name=name).status()
    if as_json:
        return output.print_json(_record(status))
    fields = {
        "Library": status.library,
        "Others": ", ".join(other for other in status.libraries if other != status.library),
        "Files": str(status.folder),
        "Source": ", ".join(filter(None, (status.source, *status.mirrors))),
    }
    if not (release := status.release):
        return print_fields(fields | {"Release": "None yet. Get one with `quietpick sync SOURCE`."})
    counts = [f"{count:,} {kind}" for kind, count in status.counts.items()]
    fields |= {
        "Release": f"{counted(release.items, 'item')} on a scale of {release.scale}, "
        f"built {wording.day(release.about.built)} ({counted(release.age_days, 'day')} old)",
        "Credit": " ".join(release.about.credit.split()),
        "Protection": release.about.protection,
        "Yours": ", ".join([*counts, f"{status.waiting:,} waiting for a match"]),
    }
    print_fields(fields)
    if most := max(status.histogram.values()):
        print()
        for rating, count in reversed(status.histogram.items()):
            print(f"{rating:>7}  {'#' * math.ceil(_BAR * count / most)} {count or ''}".rstrip())
    warn_if_old(release)


def _record(status: Status) -> output.Record:
    record: output.Record = {
        "library": status.library,
        "libraries": status.libraries,
        "folder": str(status.folder),
        "source": status.source,
        "mirrors": status.mirrors,
        "release": None,
    }
    if release := status.release:
        about = release.about
        record["release"] = asdict(about) | {
            "built": wording.day(about.built),
            "age_days": release.age_days,
            "items": release.items,
            "scale": [release.scale.low, release.scale.high],
            "epsilon": about.guarantee and about.guarantee.epsilon,
        }
        record |= {
            "ratings" if kind is Kind.RATED else kind: n for kind, n in status.counts.items()
        }
        record |= {"waiting": status.waiting, "histogram": status.histogram}
    return record


def warn_if_old(release: ReleaseFacts) -> None:
    if release.old:
        say("This release is over a year old. If sync finds nothing newer, ask its publisher.")
