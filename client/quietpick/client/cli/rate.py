"""Commands that add ratings by hand."""

from typing import Annotated

import numpy as np
import typer

from quietpick.client.cli import common
from quietpick.client.cli.common import Ids, Json, Name, Titles
from quietpick.client.entries import Kind
from quietpick.client.home import DEFAULT_LIBRARY
from quietpick.client.library.library import Library
from quietpick.client.library.lookup import describe
from quietpick.shared.errors import UserError
from quietpick.shared.terminal.render import print_text
from quietpick.shared.text.tables import parse_number


def rate_command(
    words: Annotated[
        list[str], typer.Argument(metavar="TITLE RATING", help="A title in quotes, then a number.")
    ],
    ids: Ids = None,
    as_json: Json = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """Rate an item, on the release's scale.

    Examples:
      quietpick rate "the matrix" 4.5
      quietpick rate --id 2571 4.5
    """
    if len(words) + len(ids or ()) != 2:
        raise UserError(
            'Give one title in quotes and a rating, as in: quietpick rate "Toy Story" 4'
        )
    with common.opened(name) as library:
        rating, scale = parse_number(words[-1]), library.scale
        if rating is None or not scale.low <= rating <= scale.high:
            raise UserError(
                f"A rating must be a number on this release's scale, from {scale}. "
                "Nothing was changed."
            )
        (row,) = common.named_rows(library, words[:-1], ids)
        _save(library, {row: rating}, as_json)


def _save(library: Library, ratings: dict[int, float], as_json: bool) -> None:
    library.record(Kind.RATED, ratings)
    if as_json:
        ids = library.catalogue.columns["item_id"]
        records = [
            common.record_of(library.catalogue, ids[row], rating=r) for row, r in ratings.items()
        ]
        return common.show(records, {}, "", True, False)
    for row, rating in ratings.items():
        print_text(
            f"Rated {describe(library.catalogue, row)}: {rating:g} of {library.scale.high:g}."
        )


def rank_command(
    titles: Titles = None, ids: Ids = None, as_json: Json = False, name: Name = DEFAULT_LIBRARY
) -> None:
    """Give an order of preference, best first, instead of ratings.

    The order is spread over the whole scale, so end it with something that you disliked.

    Example:
      quietpick rank "Alien (1979)" "Blade Runner" "Batman & Robin"
    """
    if titles and ids:
        raise UserError("Titles mixed with --id have no clear order. Give only one kind.")
    with common.opened(name) as library:
        rows = common.named_rows(library, titles, ids)
        if len(rows) < 2 or len(set(rows)) < len(rows):
            raise UserError("Name at least two items, each once, best first.")
        ratings = library.scale.for_rank(np.arange(1.0, len(rows) + 1), len(rows))
        _save(library, dict(zip(rows, ratings.round(6).tolist(), strict=True)), as_json)


def quiz_command(
    count: Annotated[
        int, typer.Option("-n", "--count", min=1, help="How many ratings to ask for.")
    ] = 15,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """Rate well-known items with one key each. Nothing reaches your shell's history.

    Example:
      quietpick quiz -n 20
    """
    from quietpick.client.recommend.quiz import next_question

    if not common.interactive():
        raise UserError("The quiz needs a terminal. In a script, use `rate` or `import`.")
    with common.opened(name) as library:
        print("1 (awful) to 5 (great)   space: don't know it   w: watchlist   q: stop")
        skipped: list[int] = []
        done, rows, scale = 0, library.catalogue.rows, library.scale
        while done < count:
            mine = library.history()
            barred = [rows[item_id] for item_id in (*mine.watchlist, *mine.hidden)]
            row = next_question(library.recommender.profile(mine.ratings), skipped, barred)
            key = (
                "q"
                if row is None
                else _ask(f"{done + 1:>2}/{count}  {describe(library.catalogue, row)}")
            )
            if row is None or key == "q":
                break
            if key.isdigit():
                stars = scale.convert(int(key), 1, 5)
                library.record(Kind.RATED, {row: stars})
                done += 1
            elif key == "w":
                library.record(Kind.WATCHLIST, {row: None})
            else:
                skipped.append(row)
    print(f"Saved {common.counted(done, 'rating')}. Next: quietpick recommend")


def _ask(question: str) -> str:
    print(question, end="  ", flush=True)
    answers = {
        " ": "-",
        "\r": "-",
        "\n": "-",
        "n": "-",
        "s": "-",
        "\x1b": "q",
        **{k: k for k in "12345wq"},
    }
    try:
        while (key := answers.get(typer.getchar().lower())) is None:
            pass
    except (KeyboardInterrupt, EOFError):
        key = "q"
    print(key)
    return key
