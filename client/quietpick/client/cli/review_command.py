"""The command that lists and settles imported titles without a sure match."""

import re
from typing import Annotated

import typer

from quietpick.client import Library, UserError, import_wording, wording
from quietpick.client.cli import options, output
from quietpick.client.cli.options import Csv, Json, Name
from quietpick.client.results import Question, Row
from quietpick.shared.terminal.program import printable, say
from quietpick.shared.terminal.render import print_text

_SUGGESTIONS = 5
_KEYS = 9  # the candidates that a digit can choose


def review_command(
    number: Annotated[
        int | None, typer.Argument(min=1, help="A title's number in the list.")
    ] = None,
    title: Annotated[str | None, typer.Argument(help="The item that it means.")] = None,
    item_id: Annotated[str | None, typer.Option("--id", help="That item's id.")] = None,
    ignore: Annotated[
        bool, typer.Option("--ignore", help="It is no item here; keep the row.")
    ] = False,
    forget: Annotated[bool, typer.Option("--forget", help="Erase the row.")] = False,
    accept: Annotated[
        str, typer.Option(metavar="NUMBERS", help="Take the one candidate of 3,5-9, or of all.")
    ] = "",
    ask: Annotated[bool, typer.Option("--ask", help="Go through them at a prompt.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="List matched titles too.")] = False,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = None,
) -> None:
    """List the imported titles that have no sure match, or say what one of them means.

    Examples:
      quietpick review
      quietpick review --ask
      quietpick review 13 --id 34048
      quietpick review --accept 3,5-9
    """
    if (title is not None) + (item_id is not None) + ignore + forget != (number is not None):
        raise UserError(
            "Give a number from the list, and one of: a title, --id, --ignore, --forget."
        )
    if ask and not options.interactive():
        raise UserError("--ask needs a terminal. Use `quietpick review NUMBER --id ID` instead.")
    library = Library.open(name=name)
    if accept:
        return _accept(library, accept)
    if number is None:
        questions = library.review(everything)
        return _prompt(library, questions) if ask else _list(questions, as_json, as_csv)
    if forget:
        return print_text(f"Forgot {wording.full_name(library.forget(numbers=[number])[0])}.")
    named = ([title] if title else None, [item_id] if item_id else None)
    _settle(library, number, None if ignore else options.named_ids(library, *named)[0])


def _settle(library: Library, number: int, item_id: str | None) -> None:
    _report(library, [library.settle(number, item_id)])


def _accept(library: Library, text: str) -> None:
    """A range, like "all", passes over the titles that have no single candidate."""
    spans = [re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", part) for part in re.split(r"[, ]+", text)]
    if text != "all" and not all(spans):
        raise UserError("Give --accept numbers from the list, as in 3,5-9, or the word all.")
    offers = {
        question.row.number or 0: question.candidates[0].item_id
        for question in library.review()
        if len(question.candidates) == 1
    }
    for span in filter(None, spans):
        if not span[2] and int(span[1]) not in offers:
            raise UserError(f"Number {span[1]} has no single candidate. Settle it with --id.")
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) for span in filter(None, spans)]
    answers: dict[int, str | None] = {
        number: item_id
        for number, item_id in offers.items()
        if text == "all" or any(number in numbers for numbers in ranges)
    }
    if not answers:
        raise UserError("None of those titles has a single candidate, so nothing was changed.")
    _report(library, library.settle_many(answers))


def _report(library: Library, rows: list[Row]) -> None:
    for row, marks in zip(rows, library.marks([row.item_id or "" for row in rows]), strict=True):
        item = library.item(row.item_id) if row.item_id else None
        print_text(import_wording.settled(row, item, marks.rating))


def _list(questions: list[Question], as_json: bool, as_csv: bool) -> None:
    records = [
        {
            "number": row.number,
            **output.record_of(row, state=str(row.state)),
            "candidates": list(map(output.record_of, candidates)),
        }
        for row, candidates, _ in questions
    ]
    columns: output.TableColumns = {
        ">Number": lambda r: str(r["number"]),
        "Title": output.title_of,
        "State": lambda r: r["state"],
    }
    notes = ["\n".join(output.candidate_lines(question.candidates)) for question in questions]
    output.show(records, columns, "Every title is settled.", as_json, as_csv, notes)
    if records and not (as_json or as_csv):
        say("Settle them with `quietpick review --ask` or `quietpick review NUMBER --id ID`.")
        if any(question.may_be_series and question.candidates for question in questions):
            say(
                "Netflix does not tell a film from a series of the same title. Take the films "
                "with `quietpick review --accept 3,5-9`, or with `--accept all`."
            )


def _prompt(library: Library, questions: list[Question]) -> None:
    asked = False
    for row, candidates, _ in questions:
        if not (items := candidates[:_KEYS] or library.search(row.title, _SUGGESTIONS)):
            continue
        asked = True
        print(f"\n{printable(wording.full_name(row))}: {row.state}")
        for key, line in enumerate(output.candidate_lines(items), 1):
            print_text(f"  {key}){line}")
        print("Press its number, i to ignore it, Enter to skip or q to stop.", flush=True)
        answers = [*map(str, range(1, len(items) + 1)), "i", "q", "\r", "\n", " "]
        while (answer := typer.getchar().lower()) not in answers:
            pass
        if answer == "q":
            return
        if answer.strip() and row.number:
            _settle(library, row.number, None if answer == "i" else items[int(answer) - 1].item_id)
    if not asked:
        print("No waiting title resembles an item. Each sync tries them again.")
