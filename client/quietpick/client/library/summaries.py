"""A history in figures: its ratings one by one, by value, decade, genre and person."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean

from quietpick.client.library.installed import Installed
from quietpick.client.recommend.filters import holds_books
from quietpick.client.results import Disagreement, Rating, RatingGroup, Taste
from quietpick.shared.release.model import Knowledge, Scale
from quietpick.shared.scoring.history import History

_MOST_BARS = 10
_SHOWN = 8
_LEADS = 3
"""How many of a film's actors count, from the top of the bill."""
# These three were set by eye, on real histories.
_LEAST_OF_A_GENRE, _GENRE_PRIOR, _PERSON_PRIOR = 3, 20, 3


def ratings(installed: Installed, mine: History) -> list[Rating]:
    """Return the ratings, newest first."""
    times, catalogue = mine.rated_at, installed.catalogue
    keys = sorted(mine.ratings, key=lambda key: times[key] or 0)[::-1]
    rows = [catalogue.rows[key] for key in keys]
    titles, years = catalogue.columns["title"], catalogue.years[rows].tolist()
    return [
        Rating(key, titles[row], year or None, mine.ratings[key], times[key])
        for key, row, year in zip(keys, rows, years, strict=True)
    ]


def steps(scale: Scale) -> list[float]:
    gaps = max(round(min((scale.high - scale.low) / scale.step, _MOST_BARS)), 1)
    return [round(scale.at(step / gaps), 9) for step in range(gaps + 1)]


def histogram(values: Iterable[float], scale: Scale) -> dict[str, int]:
    bars, width = steps(scale), scale.high - scale.low
    counts = Counter(int((r - scale.low) / width * (len(bars) - 1) + 0.5) for r in values)
    return {f"{rating:.4g}": counts[at] for at, rating in enumerate(bars)}


def taste(installed: Installed, history: History) -> Taste:
    catalogue, model, scale = installed.catalogue, installed.release.model, installed.scale
    mine = {catalogue.rows[item_id]: rating for item_id, rating in history.ratings.items()}
    overall, times = fmean(mine.values()) if mine else 0.0, history.rated_at
    # An item's bias is a guess from its details unless enough people have rated it.
    crowd = {
        row: min(max(model.settings.mean + model.bias.item(row), scale.low), scale.high)
        for row in mine
        if model.feedback == "ratings" and model.knowledge.item(row) == Knowledge.RATINGS
    }

    def grouped(names_of: Callable[[int], Iterable[str]], least: int = 1) -> list[RatingGroup]:
        members = defaultdict(list)
        for row in mine:
            for name in names_of(row):
                members[name].append(row)
        return [
            RatingGroup(
                name,
                len(rows),
                fmean([mine[row] for row in rows]),
                fmean(known) if (known := [crowd[row] for row in rows if row in crowd]) else None,
            )
            for name, rows in members.items()
            if len(rows) >= least
        ]

    def favourites(groups: list[RatingGroup], prior: int) -> list[RatingGroup]:
        """Rank by the mean, shrunk towards the overall one as if by `prior` more ratings."""
        liked = [group for group in groups if group.mine >= max(overall, scale.at(0.5))]
        liked.sort(
            key=lambda group: (
                (overall - group.mine) * group.ratings / (group.ratings + prior),
                -group.ratings,
            )
        )
        return liked[:_SHOWN]

    def disagreements(rows: Iterable[int], sign: int) -> list[Disagreement]:
        gaps = {row: sign * (mine[row] - crowd[row]) for row in rows}
        widest = sorted(gaps, key=gaps.__getitem__, reverse=True)[:_SHOWN]
        items = {row: catalogue.item(row) for row in widest if gaps[row] >= scale.step / 2}
        return [
            Disagreement(
                Rating(item.item_id, item.title, item.year, mine[row], times[item.item_id]),
                crowd[row],
            )
            for row, item in items.items()
        ]

    def decade(row: int) -> list[str]:
        return [f"{year // 10 * 10}s"] if (year := catalogue.year(row)) and year > 0 else []

    makers = "authors" if holds_books(catalogue) else "directors"
    genres = grouped(partial(catalogue.values, "genres"))
    common = [genre for genre in genres if genre.ratings >= _LEAST_OF_A_GENRE]
    return Taste(
        len(mine),
        overall,
        histogram(mine.values(), scale),
        sorted(grouped(decade), key=lambda group: int(group.name[:-1])),
        sorted(genres, key=lambda group: -group.ratings),
        favourites(common, _GENRE_PRIOR),
        favourites(grouped(partial(catalogue.values, makers), 2), _PERSON_PRIOR),
        favourites(grouped(lambda row: catalogue.values("cast", row)[:_LEADS], 3), _PERSON_PRIOR),
        fmean([mine[row] - crowd[row] for row in crowd]) if crowd else None,
        disagreements((row for row in crowd if mine[row] >= scale.like), 1),
        disagreements((row for row in crowd if mine[row] <= scale.at(0.6)), -1),
    )
