"""Publishing as time passes, and under a wrong clock."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from quietpick.server.site.account import YEAR, Account
from quietpick.server.site.schedule import RELEASES_A_YEAR, epsilon_for_every
from quietpick.shared.errors import UserError
from tests.server.site.releases import charges, guarantee, protected, publishing
from tests.support import ok, qp, random_rows, server, table

DAY = 86400


@pytest.fixture
def set_clock(monkeypatch):
    """Return a function that puts the clock so many days ahead."""
    real = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: real() + days * DAY)


def days_left():
    expires = json.loads(Path("site/metadata/timestamp.json").read_text())["signed"]["expires"]
    return round((datetime.fromisoformat(expires) - datetime.now(UTC)).total_seconds() / DAY)


def test_a_year_of_weekly_releases_fits_the_default_limit(set_clock):
    corpus = table(random_rows(0, people=1500, items=8))
    for week in range(55):
        set_clock(7 * week)
        built = ok(server("build", corpus, "--out", "x.qpk", "--every", "week"))
        ok(server("publish", "x.qpk", "--site", "site"))
    assert "times the noise of the default" in " ".join(built.out.split())
    assert len(charges()) == 55


@pytest.mark.parametrize(("period", "days"), [("week", 7), ("month", 30), ("quarter", 91)])
def test_a_schedules_epsilon_is_about_the_most_that_lasts(period, days):
    def three_years(epsilon):
        account = Account()
        for number in range(3 * RELEASES_A_YEAR[period]):
            account = account.charged(guarantee(number, epsilon), YEAR + number * days * DAY, 10)

    three_years(epsilon_for_every(period))
    with pytest.raises(UserError, match="within 365 days"):
        three_years(epsilon_for_every(period) + 0.02)


@pytest.mark.parametrize("options", [["year"], ["week", "--epsilon", 1], ["week", "--public-data"]])
def test_a_schedule_that_makes_no_sense_is_refused(options):
    assert server("build", table("a A 4"), "--out", "x.qpk", "--every", *options).refused("--every")


@pytest.mark.parametrize("days", [-20000, -3650, -30, 3650])
def test_a_wrong_clock_is_named_and_signs_nothing(days, set_clock):
    about = protected(1)
    ok(publishing(protected(0)))
    before = Path("site/metadata/timestamp.json").read_bytes()
    set_clock(days)
    assert publishing(about).refused("clock says")
    assert publishing(about, site="new").refused("clock says")
    assert server("renew", "--site", "site").refused("clock says")
    assert Path("site/metadata/timestamp.json").read_bytes() == before


def test_an_account_recovers_from_a_clock_that_was_ahead(set_clock):
    set_clock(3650)
    for number in range(3):
        ok(publishing(protected(number)))
    set_clock(0)
    assert publishing(protected(3)).refused("clock says", "--force")
    assert "from 4 measurements" in ok(publishing(protected(3), "--force")).out
    ok(qp("sync", "site"))
    assert publishing(protected(4)).refused("epsilon 10.2")
    set_clock(366)
    assert "from 1 measurement" in ok(publishing(protected(4))).out


def test_a_site_keeps_how_long_its_signatures_last():
    ok(publishing(None, "--expires-days", 30))
    for command in ("renew", "rotate-keys"):
        ok(server(command, "--site", "site"))
        assert days_left() == 30
    ok(publishing())
    assert days_left() == 30
    ok(server("renew", "--site", "site", "--expires-days", 90))
    assert days_left() == 90
