"""Commands that ask the release a question."""

import re
from pathlib import Path
from typing import Annotated

import typer

from quietpick.client.cli import common
from quietpick.client.cli.common import Count, Csv, Ids, Json, Name, Titles
from quietpick.client.entries import History, Kind
from quietpick.client.home import DEFAULT_LIBRARY
from quietpick.client.library.library import Library
from quietpick.client.recommend.filters import Filters
from quietpick.client.recommend.recommender import Pick
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale
from quietpick.shared.scoring.profile import Evidence, Formula, Order
from quietpick.shared.terminal.program import printable, say
from quietpick.shared.text.dates import DateOrder

Genres = Annotated[
    list[str] | None,
    typer.Option("--genre", metavar="GENRE", help="Only this genre, or any of several."),
]
NotGenres = Annotated[
    list[str] | None, typer.Option("--not-genre", metavar="GENRE", help="Never this genre.")
]
Years = Annotated[
    str, typer.Option(metavar="RANGE", help="Such as 1990-1999, 1990s, 2010- or -1960.")
]
Known = Annotated[
    bool | None,
    typer.Option("--well-known/--hidden-gems", help="Only the best-known tenth, or only the rest."),
]
Diverse = Annotated[
    bool, typer.Option("--diverse", help="Keep one franchise from filling the list.")
]
Equation = Annotated[Formula, typer.Option(help="plain averages raw ratings, with no baselines.")]
AllTime = Annotated[bool, typer.Option("--all-time", help="Weigh old ratings like recent ones.")]

_NOTES = {
    Evidence.WEAK: "weak evidence: placed by its predicted rating alone",
    Evidence.NOT_PERSONAL: "not personal: well liked by others",
}


def recommend_command(
    count: Count = 10,
    genres: Genres = None,
    not_genres: NotGenres = None,
    years: Years = "",
    known: Known = None,
    watchlist: Annotated[
        bool, typer.Option("--watchlist", help="Rank only your watchlist.")
    ] = False,
    among: Annotated[
        list[str] | None, typer.Option(metavar="TITLE", help="Rank only these titles.")
    ] = None,
    ids: Ids = None,
    lists: Annotated[
        list[Path] | None, typer.Option("--from", help="Rank only the items in this file.")
    ] = None,
    others: Annotated[
        list[Path] | None, typer.Option("--with", help="Someone else's export; it is not stored.")
    ] = None,
    not_me: Annotated[
        bool, typer.Option("--not-me", help="With --with, leave yourself out.")
    ] = False,
    scale: Annotated[str, typer.Option(help="With --with, a plain table's scale.")] = "",
    dates: Annotated[
        DateOrder | None, typer.Option(help="With --with, how to read 01/02/2025.")
    ] = None,
    diverse: Diverse = False,
    all_time: AllTime = False,
    formula: Equation = Formula.BASELINE,
    order: Annotated[
        Order, typer.Option(help="predicted sorts by the rating alone.")
    ] = Order.SCORE,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """List what you would most likely enjoy next.

    Examples:
      quietpick recommend -n 20 --genre sci-fi --years 1990s
      quietpick recommend --watchlist
      quietpick recommend --with friend.zip --diverse
    """
    with common.opened(name) as library:
        mine = library.history()
        people = [] if not_me else [mine]
        exclude, only = [], list(mine.watchlist) if watchlist else None
        if among or ids:
            only = [*(only or ()), *common.named_ids(library, among, ids)]
        for path in lists or ():
            listed, _ = _borrowed(library, path, scale, dates, Kind.WATCHLIST)
            only = [*(only or ()), *(item for kind in Kind for item in listed.marked(kind))]
        for path in others or ():
            theirs, doubtful = _borrowed(library, path, scale, dates, None)
            if not theirs.ratings and not theirs.seen:
                raise UserError(
                    f"Nothing rated or seen in {path} is in this catalogue. Check the file."
                )
            people.append(theirs)
            exclude += doubtful
        if not people:
            raise UserError("--not-me leaves nobody. Add someone's export with --with FILE.")
        exclude += [item for person in people for item in (*person.seen, *person.hidden)]
        people = [person for person in people if person.ratings] or people[:1]
        picks = library.recommender.recommend_together(
            [person.ratings for person in people],
            count,
            rated_at=None if all_time else [person.rated_at for person in people],
            filters=_filters(genres, not_genres, years, known)._replace(only=only, exclude=exclude),
            diverse=diverse,
            formula=formula,
            order=order,
        )
    _show_picks(picks, "because of" if others else "because you rated", as_json, as_csv)
    if not mine.ratings and not others and not (as_json or as_csv):
        say("For personal picks, add ratings with `quietpick import`, `quiz` or `rate`.")


def _borrowed(
    library: Library, path: Path, scale: str, dates: DateOrder | None, unrated: Kind | None
) -> tuple[History, list[str]]:
    from quietpick.client.formats import Choices, read_exports
    from quietpick.client.library.merging import borrow

    entries = read_exports(
        [path], Choices(Scale.parse(scale) if scale else library.scale, dates, unrated)
    )
    history, doubtful, unmatched = borrow(library, entries)
    if unmatched:
        say(f"{path}: left out {common.counted(unmatched, 'title')} with no clear match.")
    return history, doubtful


def _filters(
    genres: list[str] | None, without: list[str] | None, years: str, known: bool | None
) -> Filters:
    found = re.fullmatch(r"(\d{3})0s|(\d{4})?(\s*(?:-|\.\.|\u2013)\s*)?(\d{4})?", years.strip())
    first, last = (
        (int(year) if year else None for year in (found[2], found[4])) if found else (1, 0)
    )
    if found and found[1]:
        first, last = int(found[1]) * 10, int(found[1]) * 10 + 9
    elif found and not found[3] and not last:
        last = first
    if first and last is not None and first > last:
        raise UserError(
            f"{years!r} is not a range of years. Write it like 1990-1999, 1990s or 2010-."
        )
    wanted, unwanted = (
        [g for text in given or () for g in text.split(",")] for given in (genres, without)
    )
    return Filters(wanted, unwanted, (first, last), known)


def _show_picks(picks: list[Pick], because: str, as_json: bool, as_csv: bool) -> None:
    records = [vars(pick) | {"because": [r._asdict() for r in pick.because]} for pick in picks]
    places = iter(range(1, len(picks) + 1))
    columns: common.Columns = {">#": lambda _: str(next(places)), **common.TITLE_AND_ID}
    if picks and picks[0].predicted is not None:
        columns = {**columns, ">Predicted": lambda record: f"{record['predicted']:.1f}"}
    notes = [
        _NOTES.get(Evidence(p.evidence))
        or f"{because} {'; '.join(printable(r.title) for r in p.because)}"
        for p in picks
    ]
    common.show(
        records, columns, "Nothing is left to pick. Loosen the filters.", as_json, as_csv, notes
    )


def similar_command(
    titles: Titles = None,
    ids: Ids = None,
    count: Count = 10,
    genres: Genres = None,
    not_genres: NotGenres = None,
    years: Years = "",
    known: Known = None,
    diverse: Diverse = False,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """List items like the ones that you name. Your ratings play no part.

    Example:
      quietpick similar "Alien (1979)" "Blade Runner"
    """
    with common.opened(name) as library:
        basket, filters = (
            common.named_ids(library, titles, ids),
            _filters(genres, not_genres, years, known),
        )
        picks = library.recommender.similar(basket, count, filters=filters, diverse=diverse)
    _show_picks(picks, "goes with", as_json, as_csv)


def predict_command(
    titles: Titles = None,
    ids: Ids = None,
    formula: Equation = Formula.BASELINE,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """Predict how you would rate some items.

    Example:
      quietpick predict Aliens "the matrix"
    """
    with common.opened(name) as library:
        wanted = common.named_ids(library, titles, ids)
        values = library.recommender.predict(library.history().ratings, wanted, formula=formula)
        records = [
            common.record_of(library.catalogue, item_id, predicted=value)
            for item_id, value in zip(wanted, values, strict=True)
        ]
    columns = {**common.TITLE_AND_ID, ">Predicted": lambda record: f"{record['predicted']:.2f}"}
    common.show(records, columns, "", as_json, as_csv)


def search_command(
    text: Annotated[
        list[str], typer.Argument(metavar="TEXT", help="Words of a title or an author.")
    ],
    count: Count = 20,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """Find items, and their ids.

    Example:
      quietpick search blade runner
    """
    from quietpick.client.library.lookup import search

    with common.opened(name) as library:
        items = map(library.catalogue.item, search(library.matcher, " ".join(text), count))
        records = [
            common.record_of(
                library.catalogue, item.item_id, authors=item.authors, genres=item.genres
            )
            for item in items
        ]
    columns = {
        **common.TITLE_AND_ID,
        "About": lambda r: ", ".join((r["authors"] or r["genres"])[:3]),
    }
    common.show(records, columns, "Nothing was found. Try fewer words.", as_json, as_csv)
