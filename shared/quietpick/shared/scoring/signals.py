"""The signals by which items are ranked. docs/model.md has them as a table.

A signal gives one number for each item, or a single number for all. It is 0 where it has nothing
to say. `weights.py` holds what each is worth, and `benchmarks.ranking.fit` fits those weights. The
constants here only shape a signal, and were chosen by cross-validation over the same histories.
"""

from collections.abc import Callable

import numpy as np

from quietpick.shared.release.model import DAY, MOMENTUM_STEPS, TREND_STEPS, Floats, Rows
from quietpick.shared.scoring.facts import ItemFacts, year_of
from quietpick.shared.scoring.names import NameIndex
from quietpick.shared.scoring.person import Person

Signal = Callable[[Person], Floats | float]

SIGNALS: dict[str, Signal] = {}
"""Every signal but `rating`, which is costly, and so is worked out only for likely picks."""
BEST_RATING = float(np.log(2))
"""The most that `rating` can be."""

_AGE_BANDS = (1, 2, 4, 8, 16, 32, 50)  # years
_ERA = 5  # years
_LIFT_PENALTY = 5.0  # so many entries of the catalogue's own mix are added to a person's
_SHORT_SITTING = 10  # so few entries have not yet used up the titles that come to mind first
_FAME_YEARS = 8.0  # in which the fame that a title lends to its makers falls to 1/e


def _signal(function: Signal) -> Signal:
    SIGNALS[function.__name__] = function
    return function


def _item_signal(function: Callable[[ItemFacts], Floats]) -> Callable[[ItemFacts], Floats]:
    """Add a signal that is the same for everyone."""
    SIGNALS[function.__name__] = lambda person: person.facts.remembered(function)
    return function


# What the history points to


def rating(person: Person, predicted: Floats) -> Floats:
    """The chance of a like at the predicted rating, against an even chance."""
    return np.asarray(np.log(2 * person.chance(predicted)))


@_signal
def affinity(person: Person) -> Floats:
    """All the history's votes for the item, however faint. With none, its raters stand in."""
    if person.points_to_anything:
        shares = person.share_of_best(person.affinity)
    else:
        shares = np.exp(person.facts.log_raters) * person.facts.rated
    return np.log1p(shares / 0.0005)


@_signal
def co_ratings(person: Person) -> Floats:
    """The strong votes that come from other people's ratings."""
    return np.log1p(person.shares_by_ratings / 0.03)


# Whose work, and what kind, the person chooses


def _share_of_work(people: NameIndex, votes: Floats) -> Floats:
    """Score each item by the share of its people's titles that voted, given `votes` by name."""
    return np.log1p(10 * people.sum_by_item(votes / (people.bearers + 2)))


@_signal
def makers(person: Person) -> Floats:
    """How much of its author's or director's work the person liked, in the catalogue or not."""
    index, dislike = person.facts.makers, person.model.scale.dislike
    names = [title.makers for title in person.unmatched]
    liked = [title.rating is None or title.rating > dislike for title in person.unmatched]
    votes = index.sum_by_name(person.votes) + index.sum_of_texts(names, np.array(liked, float))
    return _share_of_work(index, votes)


@_signal
def cast(person: Person) -> Floats:
    """How much of its cast's work the person liked."""
    return _share_of_work(person.facts.cast, person.facts.cast.sum_by_name(person.votes))


@_signal
def latest_cast(person: Person) -> Floats:
    """How often its cast appear in the person's latest titles."""
    index = person.facts.cast
    return np.log1p(index.sum_by_item(index.sum_by_name(person.latest_by_item)))


def _lift(chosen: Floats, total: float, usual: Floats) -> Floats:
    """Return the log of how much more often than `usual` each kind was chosen, of `total`."""
    return np.log((chosen / usual + _LIFT_PENALTY) / (total + _LIFT_PENALTY))


@_signal
def genres(person: Person) -> Floats:
    """How much commoner its genres are in the person's latest titles than among rated items."""
    index = person.facts.genres
    names = [title.genres for title in person.unmatched]
    weights = person.latest[len(person.had.rows) :] * [bool(cell) for cell in names]
    chosen = index.sum_by_name(person.latest_by_item) + index.sum_of_texts(names, weights)
    lifts = _lift(chosen, person.latest_by_item.sum() + weights.sum(), person.facts.genre_shares)
    return index.sum_by_item(lifts) / np.maximum(index.counts, 1)


def _lift_by_year(person: Person, own_bands: Floats, bands: Floats, counts: Rows) -> Floats:
    """Compare the bands of the person's titles, or NaN, with those of the catalogue's years."""
    known = ~np.isnan(own_bands)
    if not known.any():
        return np.zeros(person.facts.items)
    in_band = own_bands[known] == np.arange(bands.min(), bands.max() + 1)[:, None]
    numbers = (bands - bands.min()).astype(np.intp)
    usual = np.bincount(numbers, counts) / person.facts.items + 0.01
    lifts = _lift(in_band @ person.latest[known], person.latest[known].sum(), usual)
    return np.asarray(lifts[numbers][person.facts.years[1]])


@_signal
def era(person: Person) -> Floats:
    """How much commoner its years are in the person's latest titles than in the catalogue."""
    own, bands = (
        np.floor(years.clip(1900, 2100) / _ERA) for years in (person.years, person.facts.years[0])
    )
    return _lift_by_year(person, own, bands, person.facts.items_by_year)


# Time. Without `now`, all of these are 0.


def _by_age(person: Person, curve: Callable[[Floats], Floats]) -> Floats | float:
    """Apply a curve to each item's age in years, taking it to have come out in mid-year."""
    if person.now is None:
        return 0.0
    years, places = person.facts.years
    values = curve(year_of(person.now) - (years + 0.5))
    return np.append(0, values[1:])[places]


@_signal
def new(person: Person) -> Floats | float:
    """Whether it came out in the last year or two."""
    return _by_age(person, lambda ages: np.exp(-ages.clip(0) / 1.5) * (ages > -0.5))


@_signal
def not_yet_out(person: Person) -> Floats | float:
    """The chance that it has yet to reach the public, which for this year's titles is falling."""
    return _by_age(person, lambda ages: (0.3 - ages).clip(0, 1))


@_signal
def usual_age(person: Person) -> Floats | float:
    """How much more often the person's latest titles were of its age than the catalogue's are."""
    if person.now is None:
        return 0.0
    ages = year_of(person.now) - (person.facts.years[0] + 0.5)
    own = np.where(np.isnan(person.ages), np.nan, np.digitize(person.ages, _AGE_BANDS))
    released = person.facts.items_by_year * (ages > -0.5)
    return _lift_by_year(person, own, np.digitize(ages, _AGE_BANDS).astype(float), released)


@_signal
def momentum(person: Person) -> Floats | float:
    """How much it was being rated as the corpus ended."""
    return 0.0 if person.now is None else person.model.momentum / MOMENTUM_STEPS


@_signal
def lateness(person: Person) -> Floats:
    """How late it comes in other histories, as far as this one is a diary or is long."""
    settings, times = person.model.settings, person.had.times
    days = np.sort(times[~np.isnan(times)] // DAY)
    diary = np.count_nonzero(np.diff(days)) / max(len(times) - 1, 1)
    long = min(max(len(days) / _SHORT_SITTING - 1, 0), 1)
    power = settings.diary_trend * diary + settings.sitting_trend * long
    return np.asarray(person.model.trend * (power / TREND_STEPS))


# The item itself


@_item_signal
def raters(facts: ItemFacts) -> Floats:
    """How many rated it, against the most rated item."""
    return facts.log_raters


@_item_signal
def famous(facts: ItemFacts) -> Floats:
    """Whether it is among the hundred most rated, which nobody needs to be told of."""
    return np.where(facts.rated & (facts.model.ranks < 100), 1.0, 0.0)


@_item_signal
def acclaim(facts: ItemFacts) -> Floats:
    """Its bias, in spreads. That of an unrated item is a guess from its details.

    A guess from little but genres does not count: it would put every documentary first.
    """
    settings, outside = facts.model.settings, facts.catalogue.numbers["average_rating"] > 0
    informed = facts.rated | outside | (facts.remembered(anonymous) == 0)
    return np.asarray(
        facts.model.biases * informed / (settings.spread if settings.varies else np.inf)
    )


@_item_signal
def fame_of_makers(facts: ItemFacts) -> Floats:
    """How much its author's or director's other titles were rated, recent ones most."""
    index, fame = facts.makers, np.zeros(facts.items)
    if len(named := np.flatnonzero(index.counts)):
        years, places = facts.years
        fading = np.exp(-np.maximum(year_of(facts.corpus_end) - years, 0) / _FAME_YEARS)
        lent = np.exp(facts.log_raters) * facts.rated * fading[places]
        lent /= lent.max(initial=1e-300)
        sums = index.sum_by_item(index.sum_by_name(lent))[named]
        logs = np.log(0.01 + sums / index.counts[named] - lent[named])
        fame[named] = logs - logs.mean()
    return fame


@_item_signal
def reach_of_genres(facts: ItemFacts) -> Floats:
    """For an unrated item, how much commoner its genres are among rated items than among all."""
    index = facts.genres
    lifts = np.log(facts.genre_shares * (facts.items + 1) / (index.bearers + 1))
    return np.where(facts.rated, 0.0, index.sum_by_item(lifts) / np.maximum(index.counts, 1))


def _log_count(facts: ItemFacts, index: NameIndex, most: int) -> Floats:
    """Return the log of how many names each item bears, less the mean of that for rated items."""
    logs = np.log1p(np.arange(most + 1.0)).take(index.counts, mode="clip")
    return np.asarray(logs - logs[facts.rated].sum() / max(facts.rated.sum(), 1))


@_item_signal
def size_of_cast(facts: ItemFacts) -> Floats:
    """How many actors it names, up to ten. Catalogues say more of titles that matter more."""
    return _log_count(facts, facts.cast, 10)


@_item_signal
def number_of_genres(facts: ItemFacts) -> Floats:
    """How many genres it has, up to five, which tells the same."""
    return _log_count(facts, facts.genres, 5)


@_item_signal
def anonymous(facts: ItemFacts) -> Floats:
    """Whether the catalogue names nobody who made it."""
    return np.where(facts.makers.counts + facts.cast.counts, 0.0, 1.0)


@_item_signal
def unrated(facts: ItemFacts) -> Floats:
    """Whether too few have rated it for the release to hold anything of their ratings."""
    return np.where(facts.rated, 0.0, 1.0)
