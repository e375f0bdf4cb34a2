"""Which keys sign which site."""

import base64
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from securesystemslib.signer import CryptoSigner

from quietpick.shared.release.about import About
from quietpick.shared.release.file import write_release
from tests.server.site.releases import charges, pin, protected, publishing
from tests.support import made_release, ok, process, qp, server, write


@pytest.mark.parametrize("variable", ["QUIETPICK_KEYS", "XDG_DATA_HOME"])
def test_two_new_sites_cannot_pass_for_each_other(variable):
    del os.environ["QUIETPICK_KEYS"]
    os.environ[variable] = str(Path("secrets").absolute())
    pins = [pin(publishing(site=site)) for site in ("films", "books", "games")]
    assert len(set(pins)) == 3
    assert [pin(publishing(site=site)) for site in ("films", "books", "games")] == pins
    ok(qp("sync", "films" + pins[0]))
    assert qp("sync", "books").refused("not signed by the publisher")
    assert all(key.stat().st_mode & 0o077 == 0 for key in Path("secrets").rglob("*.pem"))


def test_a_site_that_is_moved_copied_or_deleted_finds_its_keys_and_its_account():
    ok(publishing(site="first"))
    second = pin(publishing(protected(0), site="second"))
    shutil.move("second", "moved")
    assert pin(publishing(protected(1), site="moved")) == second
    shutil.copytree("moved", "copied")
    shutil.move("keys", "moved-keys")
    assert pin(publishing(protected(2), "--keys", "moved-keys", site="copied")) == second
    shutil.rmtree("copied")
    assert pin(publishing(protected(3), "--keys", "moved-keys", site="copied")) == second
    assert len(charges("copied")) == 4


def test_keys_given_by_name_sign_a_second_place_and_say_so():
    first = pin(publishing(None, "--keys", "ours"))
    done = publishing(None, "--keys", "ours", site="mirror")
    assert pin(done) == first
    assert "These keys also sign" in done.out


def test_keys_are_refused_inside_any_site():
    ok(publishing())
    assert publishing(None, "--keys", "site/k", site="other").refused("outside")
    ok(publishing(None, "--keys", "www/k", site="other"))
    assert publishing(site="www").refused("www/k/1.online.pem")


@pytest.mark.parametrize("keys", [("a", "b"), ("keys", "keys")])
def test_of_two_first_publishes_at_once_one_wins_whole(keys):
    write_release(made_release("ABC", {"AB": 0.5}), Path("r.qpk"))

    def run(folder):
        return process("quietpick-server", "publish", "r.qpk", "--site", "site", "--keys", folder)

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(run, keys))
    (winner,) = {pin(done) for done in runs if done.code == 0}
    losers = [done for done in runs if done.code and done.refused("other or newer keys")]
    assert len(losers) == len(set(keys)) - 1
    ok(qp("sync", "site" + winner))


@pytest.fixture
def released():
    """A site with a protected release, and its keys, as commit 41c3bf3 wrote them."""
    files = json.loads(Path(__file__).with_name("released_site.json").read_text())
    for path, text in files["text"].items():
        write(path, text)
    for path, text in files["base64"].items():
        write(path, base64.b64decode(text))
    for path, seed in files["ed25519"].items():
        key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(seed))
        write(path, CryptoSigner(key).private_bytes)


@pytest.mark.usefixtures("released")
@pytest.mark.parametrize("first", ["renew", "rotate-keys", "publish"])
def test_a_site_of_the_last_version_carries_on(first):
    def credit():
        ok(qp("sync", "site"))
        return qp("status", "--json").json["release"]["credit"]

    assert credit() == "old"
    if first != "publish":
        ok(server(first, "--site", "site"))
        assert credit() == "old"
    assert publishing(About(1)).refused("--force")  # so the old release was read
    done = ok(publishing(protected(0), "--force"))
    assert "leave out" in done.out
    assert "new site" not in done.out
    assert credit() == ""
    for command in ("renew", "rotate-keys"):
        ok(server(command, "--site", "site"))
        assert credit() == ""
    assert pin(publishing(site="another")) != pin(publishing(protected(0)))
