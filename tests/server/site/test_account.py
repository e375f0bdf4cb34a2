"""The privacy account: its sums, and that nothing resets it."""

import json
import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest

from quietpick.server.site import ownership
from quietpick.server.site import publish as publisher
from quietpick.server.site.account import MAX_CHARGES, YEAR, Account
from quietpick.shared.errors import UserError
from quietpick.shared.release.about import About
from tests.server.site.releases import charges, current_targets, guarantee, protected, publishing
from tests.support import ok, qp, server

START, WEEK = 1_800_000_000, 7 * 86400  # 2027-01-15 08:00 UTC


def spent(count, epsilon, gap):
    account, each = Account(), guarantee("", epsilon)
    for n in range(count):
        account = account.charged(replace(each, measurement=str(n)), START + n * gap, 10)
    return account


def test_the_totals_are_those_of_composed_gaussians():
    assert spent(1, 4, WEEK).year(START).epsilon == pytest.approx(4, abs=1e-6)
    assert spent(4, 4, WEEK).year(START + 4 * WEEK).epsilon == pytest.approx(8.9, abs=0.05)
    assert spent(52, 1, WEEK).year(START + 51 * WEEK).epsilon == pytest.approx(9.3, abs=0.05)


def test_a_fifth_release_fits_on_the_date_that_is_given():
    account = spent(4, 4, WEEK)
    for now in (START + 5 * WEEK, START + YEAR - 1, START - 3 * YEAR):  # the last is a wrong clock
        with pytest.raises(UserError, match=r"10\.2 .* 2028-01-15 at 08:00"):
            account.charged(guarantee("fifth"), now, 10)
    later = account.charged(guarantee("fifth"), START + YEAR, 10)
    assert (later.year(START + YEAR).measurements, later.lifetime().measurements) == (4, 5)
    with pytest.raises(UserError, match="2028-01-29"):  # a larger one waits for three to lapse
        account.charged(guarantee("large", 8), START + 5 * WEEK, 10)


def test_a_year_cannot_spend_all_of_delta_on_choosing_items():
    with pytest.raises(UserError, match="delta of 1e-06"):
        spent(101, 0.1, 86400)


def test_twelve_years_of_weekly_releases_add_up_and_still_sync():
    account = spent(624, 1, WEEK)
    assert Account.from_json(json.loads(json.dumps(account.to_json()))) == account
    assert (len(account.charges), account.lifetime().measurements) == (MAX_CHARGES, 624)
    assert account.earlier.mu == pytest.approx(guarantee("", 1).mu * 124**0.5)
    assert 30 < account.lifetime().epsilon < 60
    assert account.merged(spent(60, 1, WEEK)) == account == spent(60, 1, WEEK).merged(account)

    ok(publishing())
    longest = [it._replace(mu=it.mu / 1e5, threshold_delta=1e-8 / 3) for it in account.charges]
    ownership.record(Path("site"), Path("keys"), replace(account, charges=tuple(longest)), 1)
    ok(server("rotate-keys", "--site", "site", "--force"))  # the charges are in the future
    assert len(charges()) == MAX_CHARGES
    ok(qp("sync", "site"))


@pytest.fixture
def full():
    """A site with four releases at epsilon 4, and a backup of its keys from after the first."""
    for n in range(4):
        done = ok(publishing(protected(n)))
        if n == 0:
            shutil.copytree("keys", "backup")
    assert done.out.count("epsilon 8.9") == 2
    assert "from 4 measurements" in done.out


def is_full(*options, site="site"):
    return publishing(protected("fifth"), *options, site=site).refused("epsilon 10.2")


@pytest.mark.usefixtures("full")
class TestAFullAccount:
    def test_refuses_with_the_date_and_the_ways_out(self):
        before = sorted(Path("site").rglob("*"))
        day = time.strftime("%Y-%m-%d", time.gmtime(charges()[0]["time"] + YEAR + 59))
        assert publishing(protected(4), "--force").refused(day, "--epsilon", "--yearly-epsilon")
        assert sorted(Path("site").rglob("*")) == before
        assert "epsilon 10.2" in ok(publishing(protected(4), "--yearly-epsilon", 11)).out

    def test_takes_the_same_measurement_again_for_free(self):
        again = replace(protected(0), credit="Now with a credit")
        assert "no more privacy" in ok(publishing(again, "--yearly-epsilon", 1)).out
        assert len(charges()) == 4

    def test_belongs_to_one_site(self):
        assert "from 1 measurement" in ok(publishing(protected(4), site="other")).out

    @pytest.mark.parametrize("command", ["renew", "rotate-keys"])
    def test_survives_signing_again(self, command):
        assert "epsilon 8.9" in ok(server(command, "--site", "site")).out
        Path("keys/accounts.json").unlink()
        assert is_full()

    def test_survives_restored_keys(self):
        assert is_full("--keys", "backup")

    @pytest.mark.parametrize("options", [(), ("--keys", "keys")])
    def test_survives_deleting_the_site(self, options):
        shutil.rmtree("site")
        assert is_full(*options, site="renamed" if options else "site")

    def test_survives_an_older_copy_of_the_site(self):
        shutil.copytree("site", "copy")
        ok(publishing(protected(4), "--yearly-epsilon", 11))
        shutil.rmtree("site")
        shutil.move("copy", "site")
        assert "from 5 measurements" in ok(server("renew", "--site", "site")).out

    def test_survives_releases_with_no_guarantee(self):
        for about in (About(1, protected=True), About(1), About(2), About(3)):
            assert "leave out" in ok(publishing(about, "--force")).out
        Path("keys/accounts.json").unlink()
        assert is_full()

    @pytest.mark.parametrize("harm", ["deleted", "cut", "edited", "fraction", "all deleted"])
    def test_is_mended_by_current_keys_and_never_guessed_by_old_ones(self, harm):
        path = current_targets()
        metadata = json.loads(path.read_text())
        account = metadata["signed"]["targets"]["release.qpk.zst"]["custom"]["privacy"]
        account["charges"] = [0.5] if harm == "fraction" else []
        path.write_text(json.dumps(metadata)[: 99 if harm == "cut" else None])
        if "deleted" in harm:
            for gone in path.parent.glob("*.targets.json" if "all" in harm else path.name):
                gone.unlink()
        assert publishing(protected(4), "--keys", "backup", "--force").refused("privacy account")
        assert server("renew", "--site", "site").refused("Publish it again")
        assert is_full()
        assert "not compared" in ok(publishing(protected(3))).out
        assert len(charges()) == 4

    def test_names_a_damaged_copy_beside_the_keys(self):
        Path("keys/accounts.json").write_text("[1")
        assert publishing(protected(4)).refused("accounts.json is damaged")


@pytest.mark.parametrize("writes", range(4))
def test_no_byte_of_a_release_is_in_a_site_before_its_charge(writes, monkeypatch):
    ok(publishing(protected("first")))
    shutil.copytree("keys", "backup")
    write, allowed = publisher._write, iter(range(writes))

    def failing(path, data):
        if next(allowed, None) is None:
            raise OSError(28, "No space left on device")
        write(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(publisher, "_write", failing)
        assert publishing(protected("second")).refused("No space")
    exposed = len(list(Path("site/targets").iterdir()))
    ok(server("renew", "--site", "site", "--keys", "backup"))
    assert len(charges()) == (2 if writes else 1) >= exposed
    ok(qp("sync", "site"))


def test_one_release_may_use_the_whole_limit_and_no_more():
    assert publishing(protected(0, 12)).refused("alone has epsilon 12")
    assert not list(Path("keys").glob("*.pem"))
    ok(publishing(protected(0, 10)))


@pytest.mark.parametrize("limit", ["0", "-1", "nan", "inf"])
def test_a_limit_is_a_positive_number(limit):
    assert publishing(protected(0), "--yearly-epsilon", limit).refused("above 0")


def test_whatever_one_key_signs_shares_one_account():
    for number in range(4):
        ok(publishing(protected(number), "--keys", "k", site=f"site{number}"))
    assert is_full("--keys", "k", site="site4")
    assert is_full("--keys", "k", site="site0")


def test_each_publish_says_how_many_more_fit():
    said = [" ".join(ok(publishing(protected(number))).out.split()) for number in range(4)]
    assert "3 more releases fit" in said[0]
    assert "`extend`" in said[0]
    assert "1 more release fits" in said[2]
    assert "0 more releases fit in the yearly limit now. The next one fits from 20" in said[3]
