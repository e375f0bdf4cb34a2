"""A large model's smaller form."""

from pathlib import Path

import numpy as np

from quietpick.server.model import thinning
from quietpick.shared.release.checks import check_model
from quietpick.shared.release.file import read_release
from tests.support import ok, server


def dense(layer, row):
    _, columns, whole = layer.take(np.array([row]))
    weights = np.zeros(len(layer.units))
    weights[columns] = whole * layer.units[row]
    return weights


def test_the_tail_keeps_its_strongest_weights_and_the_rest_are_only_rounded(films):
    whole = read_release(films).model
    thin = thinning.thinned(whole)
    check_model(thin)
    last = np.flatnonzero(whole.popularity == whole.popularity[whole.popularity > 0].min())[0]
    for row, fewest, most in ((0, 150, 200), (last, 50, 75)):
        before, after = dense(whole.affinity, row), dense(thin.affinity, row)
        kept = after != 0
        assert fewest <= kept.sum() <= most
        assert np.abs(before[~kept]).max() <= np.abs(before[kept]).min()
        assert np.abs(after - before)[kept].max() <= 0.501 * thin.affinity.units[row]


def test_a_build_thins_a_large_model_unless_its_neighbours_were_asked_for(movielens, monkeypatch):
    monkeypatch.setattr(thinning, "LARGE", 1000)
    for options, largest in (([], thinning.LEVELS), (["--neighbours", 100], 127)):
        ok(server("build", movielens, "--out", "x.qpk", "--public-data", "--head", 300, *options))
        assert read_release(Path("x.qpk")).model.taste.weights.max() == largest
