"""The audit, with public data as its control."""

from types import SimpleNamespace

import numpy as np

from quietpick.server.audit import audit
from quietpick.server.privacy import noise
from tests.support import random_rows, server, table


def test_the_audit_finds_the_leak_and_sees_protection_keep_its_bound():
    corpus = table(random_rows(0, people=450, items=100, density=0.3))
    report = server("audit", corpus, "--json", "--rounds", 5).json
    public, hidden = (report[key]["leaks"] for key in ("public_data", "protected"))
    shapes = [(leak["newcomers"], leak["releases"], leak["bound"]) for leak in hidden]
    assert shapes == [(1, 1, 0.723), (10, 1, 0.723), (100, 1, 0.723), (100, 10, 0.969)]
    assert public[1]["added"] > 40
    assert public[1]["control"] < public[1]["old_alone"] + 10
    assert public[2]["membership"] > 0.9
    assert public[2]["bound"] is None
    assert hidden[2]["membership"] < hidden[2]["bound"]
    assert hidden[2]["added"] < 10
    assert report["within_bound"]
    assert "private" in report["notice"]


def test_an_audit_is_of_protection():
    assert server("audit", table("a A 4"), "--public-data").refused("control")


def test_the_audit_notices_a_boundary_without_noise(monkeypatch):
    silent = SimpleNamespace(normal=lambda mean, sigma, shape: np.zeros(shape))
    monkeypatch.setattr(noise, "secure_generator", lambda: silent)
    monkeypatch.setattr(audit, "BATCHES", (1, 10))
    monkeypatch.setattr(audit, "RELEASES", 1)
    corpus = table(random_rows(0, people=450, items=100, density=0.3))
    done = server(
        "audit",
        corpus,
    )
    assert "exact" in done.out
    assert done.refused("more than epsilon 4 allows")
