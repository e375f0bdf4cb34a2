"""Commands that add ratings by hand."""

import math
from typing import Annotated

import typer

from quietpick.client import ChoiceNeeded, Library, UnknownTitle, UserError, wording
from quietpick.client.cli import options, output
from quietpick.client.cli.advice import advise
from quietpick.client.cli.options import Ids, Json, Name, Titles
from quietpick.client.results import Rating
from quietpick.shared.terminal.program import printable, say
from quietpick.shared.terminal.render import print_text
from quietpick.shared.text.tables import parse_number

_QUIZ_KEYS = {**dict.fromkeys(" \r\nns", "-"), "\x1b": "q", **{key: key for key in "12345wq"}}


def rate_command(
    words: Annotated[
        list[str], typer.Argument(metavar="TITLE RATING", help="A title in quotes, then a number.")
    ],
    ids: Ids = None,
    unlisted: Annotated[
        bool, typer.Option("--unlisted", help="Keep it even if the catalogue lacks the title.")
    ] = False,
    as_json: Json = False,
    name: Name = None,
) -> None:
    """Rate an item, on the release's scale.

    Examples:
      quietpick rate "the matrix" 4.5
      quietpick rate --id 2571 4.5
      quietpick rate "A Film From Last Week (2026)" 4 --unlisted
    """
    if len(words) + len(ids or ()) != 2:
        raise UserError(
            'Give one title in quotes and a rating, as in: quietpick rate "Toy Story" 4'
        )
    library, number = Library.open(name=name), parse_number(words[-1])
    rating = math.nan if number is None else number
    try:
        rated = library.rate(options.named_ids(library, words[:-1], ids)[0], rating)
    except UnknownTitle as error:
        if not unlisted:
            _confirm_unlisted(error)
        rated = library.rate_unlisted(words[0], rating)
    _show(library, [rated], as_json)


def _confirm_unlisted(error: UnknownTitle) -> None:
    remark = f"{error}\n{advise(error)}"
    if not error.can_wait:
        raise UserError(
            f"{remark}\nIf the catalogue lacks it, give its year or author, and add --unlisted."
        )
    if not options.at_a_terminal():
        raise ChoiceNeeded(
            f"{remark}\nIf the catalogue lacks it, it can wait for a release that has it.",
            "unlisted",
        )
    say(remark)
    typer.confirm("Keep the rating until a release has this title?", abort=True, err=True)


def _show(library: Library, ratings: list[Rating], as_json: bool) -> None:
    records = [output.record_of(rated, rating=rated.rating) for rated in ratings]
    if as_json:
        return output.print_json(records)
    for rated, record in zip(ratings, records, strict=True):
        title = (
            wording.full_name(library.item(rated.item_id))
            if rated.item_id
            else output.title_of(record)
        )
        waits = "" if rated.item_id else " It will count once a release has it."
        print_text(f"Rated {title}: {rated.rating:g} of {library.scale.high:g}.{waits}")


def rank_command(
    titles: Titles = None, ids: Ids = None, as_json: Json = False, name: Name = None
) -> None:
    """Give an order of preference, best first, instead of ratings.

    The order is spread over the whole scale, so end it with something that you disliked.

    Example:
      quietpick rank "Alien (1979)" "Blade Runner" "Batman & Robin"
    """
    if titles and ids:
        raise UserError("Titles mixed with --id have no clear order. Give only one kind.")
    library = Library.open(name=name)
    _show(library, library.rank(options.named_ids(library, titles, ids)), as_json)


def quiz_command(
    count: Annotated[
        int, typer.Option("-n", "--count", min=1, help="How many ratings to ask for.")
    ] = 15,
    name: Name = None,
) -> None:
    """Rate well-known items with one key each. Nothing reaches your shell's history.

    Example:
      quietpick quiz -n 20
    """
    if not options.interactive():
        raise UserError("The quiz needs a terminal. In a script, use `rate` or `import`.")
    library, done, skipped = Library.open(name=name), 0, list[str]()
    item = library.next_question()
    print("1 (awful) to 5 (great)   space: don't know it   w: watchlist   q: stop")
    while item and done < count:
        key = _ask(f"{done + 1:>2}/{count}  {printable(wording.full_name(item))}")
        if key == "q":
            break
        if key.isdigit():
            library.answer_question(item.item_id, int(key))
            done += 1
        elif key == "w":
            library.shelve("watchlist", [item.item_id])
        else:
            skipped.append(item.item_id)
        item = library.next_question(skipped)
    print(f"Saved {wording.counted(done, 'rating')}. Next: quietpick recommend")


def _ask(question: str) -> str:
    print(question, end="  ", flush=True)
    try:
        while (key := _QUIZ_KEYS.get(typer.getchar().lower())) is None:
            pass
    except (KeyboardInterrupt, EOFError):
        key = "q"
    print(key)
    return key
