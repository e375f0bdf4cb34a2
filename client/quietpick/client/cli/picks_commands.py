"""Commands that ask the release a question."""

from pathlib import Path
from typing import Annotated

import typer

from quietpick.client import (
    AmbiguousTitle,
    Filters,
    Formula,
    Library,
    Order,
    Pick,
    UserError,
    wording,
)
from quietpick.client.cli import options, output
from quietpick.client.cli.options import Count, Csv, Ids, Json, Name, Titles, in_panel
from quietpick.client.entries import Kind
from quietpick.client.reading import Reading
from quietpick.client.results import Guest
from quietpick.shared.terminal.program import printable, say

Texts = list[str] | None
Genres = Annotated[
    Texts, in_panel("Filters", "Only this genre, or any of several.", "--genre", metavar="GENRE")
]
NotGenres = Annotated[
    Texts, in_panel("Filters", "Never this genre.", "--not-genre", metavar="GENRE")
]
Years = Annotated[
    str, in_panel("Filters", "Such as 1990-1999, 1990s, 2010- or -1960.", metavar="RANGE")
]
Known = Annotated[
    bool | None,
    in_panel(
        "Filters", "Only the best-known tenth, or only the long tail.", "--well-known/--hidden-gems"
    ),
]
By = Annotated[
    Texts, in_panel("Filters", "An author, director, writer or actor.", metavar="PERSON")
]
Languages = Annotated[
    Texts, in_panel("Filters", "Only this language.", "--language", metavar="NAME")
]
Runtime = Annotated[
    int | None, in_panel("Filters", "No longer than this.", min=1, metavar="MINUTES")
]
Diverse = Annotated[
    bool, in_panel("Scoring", "Keep one franchise from filling the list.", "--diverse")
]
Page = Annotated[int, typer.Option(min=1, help="2 shows the next picks, and so on.")]


def recommend_command(
    count: Count = 10,
    page: Page = 1,
    about: Annotated[
        str, in_panel("Asking", 'In your own words, such as "heist".', metavar="TEXT")
    ] = "",
    like: Annotated[
        Texts, in_panel("Asking", "Like this title, or any of several.", metavar="TITLE")
    ] = None,
    like_ids: Annotated[
        Texts, in_panel("Asking", "Like the item with this id.", "--like-id", metavar="ID")
    ] = None,
    genres: Genres = None,
    not_genres: NotGenres = None,
    years: Years = "",
    known: Known = None,
    by: By = None,
    languages: Languages = None,
    max_runtime: Runtime = None,
    watchlist: Annotated[
        bool, in_panel("Candidates", "Rank only your watchlist.", "--watchlist")
    ] = False,
    not_on_watchlist: Annotated[
        bool, in_panel("Candidates", "Leave your watchlist out.", "--not-on-watchlist")
    ] = False,
    available: Annotated[
        bool, in_panel("Candidates", "Rank only your own collection.", "--available")
    ] = False,
    among: Annotated[
        Texts, in_panel("Candidates", "Rank only these titles.", metavar="TITLE")
    ] = None,
    ids: Annotated[
        Texts, in_panel("Candidates", "Rank only these ids.", "--id", metavar="ID")
    ] = None,
    lists: Annotated[
        list[Path] | None,
        in_panel("Candidates", "Rank only the items in this file or folder.", "--from"),
    ] = None,
    others: Annotated[
        list[Path] | None,
        in_panel("For a group", "Someone else's export; it is not stored.", "--with"),
    ] = None,
    not_me: Annotated[bool, in_panel("For a group", "Leave yourself out.", "--not-me")] = False,
    novelty: options.Novelty = 0.0,
    diverse: Diverse = False,
    fresh: Annotated[
        bool, in_panel("Scoring", "Vary the list from week to week.", "--fresh")
    ] = False,
    all_time: options.AllTime = False,
    formula: options.Equation = Formula.BASELINE,
    order: Annotated[
        Order, in_panel("Scoring", "predicted sorts by the rating alone.")
    ] = Order.SCORE,
    scale: options.FileScale = "",
    dates: options.Dates = None,
    unrated: options.Unrated = None,
    profile: options.Whose = None,
    columns: options.Columns = None,
    statuses: options.Statuses = None,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = None,
) -> None:
    """List what you would most likely enjoy next.

    Examples:
      quietpick recommend -n 20 --genre sci-fi --years 1990s
      quietpick recommend --about "slow-burn heist" --available
      quietpick recommend --like "Heat (1995)" --not-on-watchlist
      quietpick recommend --novelty 0.5 --fresh --page 2
      quietpick recommend --with friend.zip --diverse
    """
    if not_me and not others:
        raise UserError("--not-me leaves nobody. Add someone's export with --with FILE.")
    library = Library.open(name=name)
    reading = options.reading(scale, dates, unrated, profile, columns, statuses)
    filters = _filters(genres, not_genres, years, known, by, languages, max_runtime)
    if among or ids:
        filters = filters.narrowed_to(options.named_ids(library, among, ids))
    if lists:
        shelves = (
            _guest(library, path, reading | {"unrated": Kind.WATCHLIST}).history for path in lists
        )
        filters = filters.narrowed_to(
            key for shelf in shelves for kind in Kind for key in shelf.marked(kind)
        )
    picks = library.recommend(
        count,
        from_watchlist=watchlist,
        available=available,
        not_on_watchlist=not_on_watchlist,
        guests=[_guest(library, path, reading) for path in others or ()],
        me=not not_me,
        page=page,
        filters=filters,
        about=about,
        like=_ids_to_be_like(library, like, like_ids),
        fresh=fresh,
        novelty=novelty,
        diverse=diverse,
        all_time=all_time,
        formula=formula,
        order=order,
    )
    empty = wording.nothing_to_pick(about, bool(like or like_ids))
    if available and not picks and not library.shelf("available"):
        empty = (
            "Nothing is available yet. Add your collection: quietpick import PATH --as available"
        )
    _show_picks(library, picks, (page - 1) * count, empty, as_json, as_csv)
    impersonal = picks and all(pick.evidence == "not personal" for pick in picks)
    if impersonal and not (as_json or as_csv):
        say("For personal picks, add ratings with `quietpick import`, `quiz` or `rate`.")


def _ids_to_be_like(library: Library, titles: Texts, ids: Texts) -> list[str]:
    try:
        return options.named_ids(library, titles, ids) if titles or ids else []
    except AmbiguousTitle as error:
        choices = (
            line.replace("--id", "--like-id", 1)
            for line in output.candidate_lines(error.candidates)
        )
        raise UserError("\n".join([str(error), *choices])) from None


def _guest(library: Library, path: Path, reading: Reading) -> Guest:
    guest = library.read_guest([path], **reading)
    if guest.unmatched:
        say(f"{path}: left out {wording.counted(guest.unmatched, 'title')} with no clear match.")
    return guest


def _filters(
    genres: Texts,
    without: Texts,
    years: str,
    known: bool | None,
    by: Texts,
    languages: Texts,
    max_runtime: int | None,
) -> Filters:
    def split(texts: Texts) -> list[str]:
        return [part for text in texts or () for part in text.split(",")]

    return Filters(
        split(genres),
        split(without),
        options.years_of(years),
        known,
        by=by or (),
        languages=split(languages),
        max_runtime=max_runtime,
    )


def _show_picks(
    library: Library,
    picks: list[Pick],
    before: int,
    empty: str,
    as_json: bool,
    as_csv: bool,
    personal: bool = True,
) -> None:
    records = [
        vars(pick) | {"because": [reason._asdict() for reason in pick.because]} for pick in picks
    ]
    places = iter(range(before + 1, before + len(picks) + 1))
    columns = {">#": lambda _: str(next(places)), **output.TITLE_AND_ID}
    if any(pick.by for pick in picks):
        columns["By"] = lambda record: record["by"]
    if personal and picks and picks[0].predicted is not None:
        columns[">Predicted"] = lambda record: f"{record['predicted']:.1f}"
    books = library.release.books
    notes = [printable(_note(pick, books)) for pick in picks]
    output.show(records, columns, empty, as_json, as_csv, notes)
    if not picks and (as_json or as_csv):
        say(empty)


def _note(pick: Pick, books: bool) -> str:
    label = {"weak": " (weak evidence)", "not personal": " (not personal)"}.get(pick.evidence, "")
    return "On your watchlist. " * pick.on_watchlist + wording.grounds(pick, books) + label


def similar_command(
    titles: Titles = None,
    ids: Ids = None,
    count: Count = 10,
    page: Page = 1,
    genres: Genres = None,
    not_genres: NotGenres = None,
    years: Years = "",
    known: Known = None,
    by: By = None,
    languages: Languages = None,
    max_runtime: Runtime = None,
    novelty: options.Novelty = 0.0,
    diverse: Diverse = False,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = None,
) -> None:
    """List items like the ones that you name. Your ratings play no part.

    The list is short, or empty, where little is known of them.

    Example:
      quietpick similar "Alien (1979)" "Blade Runner"
    """
    library = Library.open(name=name)
    filters = _filters(genres, not_genres, years, known, by, languages, max_runtime)
    basket = options.named_ids(library, titles, ids)
    picks = library.similar(
        basket, count, page=page, filters=filters, novelty=novelty, diverse=diverse
    )
    _show_picks(
        library,
        picks,
        (page - 1) * count,
        wording.nothing_to_pick(alike=True),
        as_json,
        as_csv,
        personal=False,
    )


def predict_command(
    titles: Titles = None,
    ids: Ids = None,
    formula: options.Equation = Formula.BASELINE,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = None,
) -> None:
    """Predict how you would rate some items.

    Example:
      quietpick predict Aliens "the matrix"
    """
    library = Library.open(name=name)
    answers = library.predict(options.named_ids(library, titles, ids), formula=formula)
    columns = {**output.TITLE_AND_ID, ">Predicted": lambda record: f"{record['predicted']:.2f}"}
    output.show([answer._asdict() for answer in answers], columns, "", as_json, as_csv)


def search_command(
    text: Annotated[
        list[str], typer.Argument(metavar="TEXT", help="Words of a title or of a name.")
    ],
    count: Count = 20,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = None,
) -> None:
    """Find items, and their ids.

    Example:
      quietpick search blade runner
    """
    items = Library.open(name=name).search(" ".join(text), count)
    records = [
        output.record_of(item, authors=item.authors, genres=item.genres, directors=item.directors)
        for item in items
    ]
    columns = {
        **output.TITLE_AND_ID,
        "About": lambda record: ", ".join(
            (record["authors"] or record["directors"] + record["genres"])[:3]
        ),
    }
    output.show(records, columns, "Nothing was found. Try fewer words.", as_json, as_csv)
