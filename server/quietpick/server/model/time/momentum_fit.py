"""Momentum from public ratings, with the half-life and strength that suit the corpus's own past."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from quietpick.server.corpus.ratings import Corpus
from quietpick.server.execution.pool import Pool
from quietpick.server.model.time.momentum import Clock, Momentum
from quietpick.server.newton import Derivatives, maximise
from quietpick.server.shards import Shard, join, order_of
from quietpick.shared.release.model import DAY, Floats, Rows

_SAMPLE = 400_000  # about as many ratings as the choice is made on, so that it stays quick
_HALF_LIVES = (0.0025, 0.005, 0.01, 0.02, 0.04, 0.08)  # as shares of the ratings, from the end
_CUTS = (0.8, 0.87, 0.94)  # the moments of the past that are tried, as shares of the ratings
_WINDOW, _NEXT = 0.1, 10  # what follows a cut, as the future protocol has it
_STRAYS = 0.0005  # this share of the ratings may lie after the end, so one wrong date is harmless
_UNLIKED = 0.25  # what a rating that is no like counts for; it still shows what people turn to
_LEAST_RATERS = 5
_LEAST_LIKES = 30  # fewer after the cuts than this say nothing
_SURE = 3  # standard errors, since the best of several half-lives passes fewer by chance
_NEWTON_STEPS = 6


class _Counts(NamedTuple):
    """Sums over each item's dated ratings. `days` sums their ages."""

    recent: Floats
    raters: Floats
    days: Floats


class _PastCut(NamedTuple):
    """The ratings before a cut, and for each of `items` what those people liked next.

    `open_to` is the share of them who had not rated it yet. `dateless` is the log of the momentum
    that the same ratings would give if their dates said nothing.
    """

    before: Shard
    items: Rows
    likes: Floats
    open_to: Floats
    dateless: Floats


def fit_momentum(pool: Pool, corpus: Corpus, raters: NDArray[Any]) -> Momentum | None:
    """Return the momentum of every item, or None if the corpus's dates foretell nothing."""
    like, items = corpus.scale.like, len(raters)
    parts = pool.each("Sampling dates", _sample, corpus.shards, _SAMPLE / raters.sum())
    sample = join(*parts)
    if sample.times is None or not len(sample.items):
        return None
    past_cuts = list(_past_cuts(sample, sample.times, like, items))
    if sum(past_cut.likes.sum() for past_cut in past_cuts) < _LEAST_LIKES:
        return None
    fits = {share: _strength(past_cuts, share, like, items) for share in _HALF_LIVES}
    share = max(fits, key=lambda share: fits[share].likelihood)
    if not fits[share].strength:
        return None
    clock = _clock(sample, share)
    counts = pool.each("Fitting momentum", _count, corpus.shards, clock, like, items)
    total = _Counts(*(np.sum(column, axis=0) for column in zip(*counts, strict=True)))
    return replace(_momentum(total, clock), strength=fits[share].strength)


def _sample(shard: Shard, share: float) -> Shard:
    """Return the dated ratings of `share` of the people, chosen by hash, in order of time."""
    if shard.times is None:
        return shard.take(np.empty(0, np.intp))
    shard = shard.take(np.flatnonzero(shard.people / 2.0**64 <= share))
    assert shard.times is not None
    order = order_of(shard.owners << 32 | shard.times)
    return shard.keep(order, shard.people, shard.lengths).where(shard.times[order] > 0)


def _past_cuts(sample: Shard, times: NDArray[Any], like: float, items: int) -> Iterator[_PastCut]:
    owners = sample.owners
    places = np.arange(len(owners)) - sample.starts[owners]
    for share in _CUTS:
        cut, stop = np.quantile(times, [share, min(share + _WINDOW, 1)])
        before = sample.where(times <= cut)
        had = np.bincount(owners[times <= cut], minlength=len(sample.people))[owners]
        liked = (had > 0) & (times > cut) & (times <= stop) & (places < had + _NEXT)
        liked &= sample.ratings >= like
        # A person with many likes counts for the root of their number.
        weights = np.sqrt(np.bincount(owners[liked], minlength=len(sample.people)))
        likes = np.bincount(sample.items[liked], 1 / weights[owners[liked]], items)
        closed = np.bincount(before.items, weights[owners[times <= cut]], items) / (
            weights.sum() + 1
        )
        known = np.flatnonzero(np.bincount(before.items, minlength=items) >= _LEAST_RATERS)
        if len(known):
            timeless = Clock(0.0, 1.0)  # every rating is after this end, and so has no age
            dateless = _momentum(_count(before, timeless, like, items), timeless).take(known)
            open_to = 1 - closed[known]
            yield _PastCut(
                before, known, likes[known].astype(float), open_to, dateless.from_counts()
            )


def _clock(sample: Shard, share: float) -> Clock:
    assert sample.times is not None
    start, end = np.quantile(sample.times, [1 - _STRAYS - share, 1 - _STRAYS], method="lower")
    return Clock(float(end), max(float(end - start) / DAY, 0.5))


def _count(shard: Shard, clock: Clock, like: float, items: int) -> _Counts:
    if shard.times is None:
        return _Counts(*np.zeros((3, items)))
    dated, rows = shard.times > 0, shard.items.astype(np.intp)
    days = np.maximum(clock.end - shard.times, 0) / DAY
    lately = np.flatnonzero(dated & (days < 10 * clock.half_life))
    decays, owners = np.exp2(-days[lately] / clock.half_life), shard.owners[lately]
    # Someone who enters a whole history at once says little about what is new.
    weights = decays / np.sqrt(1 + np.bincount(owners, decays))[owners]
    weights[shard.ratings[lately] < like] *= _UNLIKED
    return _Counts(
        np.bincount(rows[lately], weights, items).astype(float),
        np.bincount(rows, dated, items).astype(float),
        np.bincount(rows, days * dated, items).astype(float),
    )


def _momentum(counts: _Counts, clock: Clock) -> Momentum:
    usual = max(counts.days.sum() / counts.raters.sum(), 1e-9)
    age = np.where(counts.raters > 0, counts.days / np.maximum(counts.raters, 1) / usual, 1)
    return Momentum(clock, 1.0, counts.recent, counts.raters, age)


class _Fit(NamedTuple):
    likelihood: float
    strength: float


def _strength(past_cuts: list[_PastCut], share: float, like: float, items: int) -> _Fit:
    """Fit P(next like is y) ~ open_to(y) momentum(y)^s dateless(y)^t raters(y)^p.

    With `dateless` beside it, `s` rests on the change over time alone. The strength is `s` less its
    standard error, and at most 1.
    """
    features = []
    for past_cut in past_cuts:
        clock = _clock(past_cut.before, share)
        past = _momentum(_count(past_cut.before, clock, like, items), clock).take(past_cut.items)
        features.append(
            np.column_stack([past.from_counts(), past_cut.dateless, np.log(past.raters)])
        )

    def derivatives_at(powers: Floats) -> Derivatives:
        likelihood, slope, curvature = 0.0, np.zeros(3), np.eye(3)
        for past_cut, terms in zip(past_cuts, features, strict=True):
            logs = terms @ powers + np.log(past_cut.open_to)
            logs -= np.log(np.exp(logs).sum())
            chances = np.exp(logs)
            centred = terms - chances @ terms
            likelihood += past_cut.likes @ logs
            slope += past_cut.likes @ centred
            curvature += past_cut.likes.sum() * (centred.T * chances) @ centred
        return Derivatives(likelihood, slope, curvature)

    powers, last = maximise(derivatives_at, np.array([0.5, 0, 0.5]), _NEWTON_STEPS, 0.5)
    error = np.sqrt(np.linalg.inv(last.curvature)[0, 0])
    strength = min(powers[0] - error, 1) if powers[0] > _SURE * error else 0
    return _Fit(round(last.value, 6), round(float(strength), 1))
