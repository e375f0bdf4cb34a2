"""A history in figures: its ratings one by one, by value, by decade and by genre."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean

from quietpick.client.library.installed import Installed
from quietpick.client.results import Difference, Group, Rating, Taste
from quietpick.shared.release.model import Knowledge, Scale
from quietpick.shared.scoring.history import History

_MOST_BARS = 10
_DIFFERENCES = 8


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


def taste(installed: Installed, mine: History) -> Taste:
    catalogue, model = installed.catalogue, installed.release.model
    decades: dict[str, list[Difference]] = defaultdict(list)
    genres: dict[str, list[Difference]] = defaultdict(list)
    known = []
    for rating in ratings(installed, mine):
        row = catalogue.rows[rating.item_id or ""]
        it = Difference(rating, model.settings.mean + model.bias.item(row))
        if rating.year:
            decades[f"{rating.year // 10 * 10}s"].append(it)
        for genre in catalogue.values("genres", row):
            genres[genre].append(it)
        if model.knowledge.item(row) == Knowledge.RATINGS and model.feedback == "ratings":
            known.append(it)
    known.sort(key=lambda it: it.rating.rating - it.crowd)
    return Taste(
        sorted(_groups(decades), key=lambda group: int(group.name[:-1])),
        sorted(_groups(genres), key=lambda group: -group.ratings),
        [it for it in known[::-1][:_DIFFERENCES] if it.rating.rating > it.crowd],
        [it for it in known[:_DIFFERENCES] if it.rating.rating < it.crowd],
    )


def _groups(members: dict[str, list[Difference]]) -> list[Group]:
    return [
        Group(
            name, len(each), fmean(it.rating.rating for it in each), fmean(it.crowd for it in each)
        )
        for name, each in members.items()
    ]
