"""What to do about each kind of failure, in the command line's own terms."""

from quietpick.client import errors, wording
from quietpick.client.cli.output import candidate_lines
from quietpick.shared.errors import ChoiceNeeded, NoRelease, UserError
from quietpick.shared.terminal.program import option_advice, printable

_OPTIONS = {"unrated": "--as", "columns": "--column", "statuses": "--status"}
_CHOICES = {
    "new_publisher": "To trust the keys that the source has now, add --new-publisher.",
    "timeout": "To wait longer, raise --timeout.",
}
_KINDS: dict[type[UserError], str] = {
    NoRelease: "Get a release with `quietpick sync SOURCE`.",
    errors.DamagedRelease: "Run `quietpick sync` to repair it.",
    errors.DamagedLibrary: "Run `quietpick import --start-again BACKUP`, which does both.",
    errors.UnknownId: "Find ids with `quietpick search`.",
    errors.NothingStored: (
        "See what is stored with `quietpick status`, `ratings` and `review --all`."
    ),
}


def advise(error: UserError) -> str:
    if isinstance(error, errors.AmbiguousTitle):
        return "\n".join(["Add the year, or use --id:", *candidate_lines(error.candidates)])
    if isinstance(error, errors.UnknownTitle):
        if not error.candidates:
            return "Try `quietpick search`."
        return "\n".join(["Did you mean one of these?", *candidate_lines(error.candidates)])
    if isinstance(error, errors.AmbiguousEntry):
        ways = (
            f"  {printable(wording.full_name(row))}  "
            + (
                f"--id {printable(row.item_id)}"
                if row.item_id
                else f"(waiting: quietpick review {row.number} --forget)"
            )
            for row in error.candidates
        )
        return "\n".join(["Add the year, or use one of these:", *ways])
    if isinstance(error, errors.WouldStopCounting):
        return f"Add --library {error.library}; or add --force to install it here all the same."
    if isinstance(error, ChoiceNeeded) and error.choice in _CHOICES:
        return _CHOICES[error.choice]
    if isinstance(error, errors.TableQuestion):
        advice = option_advice(error, _OPTIONS)
        if error.choice == "unrated":
            return f"{advice}; or, for a column of ratings, --column rating=NAME"
        if error.values[0].startswith("title="):
            return f"{advice}; or, for the release's own ids, --column item_id=NAME"
    return _KINDS.get(type(error)) or option_advice(error, _OPTIONS)
