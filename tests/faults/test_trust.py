"""Keys, pins, replays and hostile publishers."""

import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from tuf.api.metadata import TargetFile

from quietpick.server.keys import KeysFolder
from quietpick.server.site import publish as publisher
from quietpick.server.site.account import Account
from quietpick.shared.release.compression import zstd
from quietpick.shared.release.file import write_release
from quietpick.shared.release.site import RELEASE
from tests.faults.conftest import installed, publish, release_file, sync, unharmed
from tests.shared.release.test_file import invalid_releases
from tests.support import my_ratings, ok, qp, server


def sign_anything(data, size=None):
    """Publish bytes that `publish` itself would refuse."""
    packed = zstd.compress(data)
    target = TargetFile.from_data(RELEASE, packed, ["sha256"])
    target.unrecognized_fields["custom"] = {"digest": "other", "size": size or len(data)}
    publisher.sign(Path("site"), Path("keys"), target, Account(), 10, packed)


def test_a_wrong_pin(host):
    assert sync(f"{host.url}#root={'0' * 64}").refused("do not match the pin")
    assert sync(f"{host.url}#root=abc").refused("64")
    assert unharmed()
    ok(sync())


@pytest.mark.parametrize("word", ["pin", "flag"])
def test_another_publisher_needs_the_users_word(host, word):
    shutil.rmtree("site")
    pin = publish("theirs", "--keys", "their-keys")
    for _ in range(2):
        assert sync(host.url).refused("--new-publisher")
    assert unharmed()
    ok(sync(host.url + pin) if word == "pin" else sync("--new-publisher"))
    assert (installed(), my_ratings()) == ("theirs", {"A": 5})


def test_an_older_release_is_refused_even_with_its_pin(host):
    shutil.copytree("site", "stale")
    pin = publish("new")
    ok(sync())
    assert sync("stale").refused("older release")
    assert sync("stale" + pin).refused("older release")
    assert installed() == "new"


def test_a_site_published_afresh_is_still_newer(host):
    shutil.rmtree("site")
    publish("new")
    ok(sync())
    assert installed() == "new"


def test_expiry_shows_both_dates_and_renewal_mends_it(host):
    publisher.renew(Path("site"), KeysFolder.of(None), days=-3)
    done = sync()
    assert done.refused("expired", f"{datetime.now(UTC):%Y-%m-%d}")
    assert len(set(re.findall(r"\d{4}-\d\d-\d\d", done.err))) == 2
    assert unharmed()
    ok(server("renew", "--site", "site"))
    ok(sync())


def test_after_rotation_the_old_key_is_refused(host):
    first_pin = publish("old")
    for folder in ("site", "keys"):
        shutil.copytree(folder, f"stolen-{folder}")
    ok(server("rotate-keys", "--site", "site"))
    second_pin = publish("new")
    ok(sync())
    publish("forged", "--keys", "stolen-keys", site="stolen-site")
    assert sync("stolen-site").refused("not signed by the publisher")
    assert server("publish", "forged.qpk", "--site", "site", "--keys", "stolen-keys").refused(
        "newer keys"
    )
    assert installed() == "new"
    ok(sync("site" + first_pin, "--library", "a"))
    ok(sync("site" + second_pin, "--library", "b"))
    assert sync("stolen-site" + second_pin, "--library", "c").refused("pin")


def test_renewal_does_not_sign_what_an_intruder_put_in_the_site(host):
    targets = next(Path("site/metadata").glob("*.targets.json"))
    targets.write_text(targets.read_text().replace('"size":', '"size":1'))
    assert server("renew", "--site", "site").refused("not signed by your key")


@pytest.mark.parametrize("lacking", ["targets/*", "metadata/*.snapshot.json"])
def test_a_half_copied_mirror(host, lacking):
    publish("new")
    for path in Path("site").glob(lacking):
        path.unlink()
    assert sync().refused("half copied")
    assert unharmed()


@pytest.mark.parametrize("cause", invalid_releases())
def test_signed_but_invalid(host, cause):
    write_release(invalid_releases()[cause], Path("bad.qpk"))
    assert server("publish", "bad.qpk", "--site", "site").refused(cause)
    sign_anything(Path("bad.qpk").read_bytes())
    assert sync().refused(cause)
    assert unharmed()


def test_a_newer_format_says_to_upgrade(host):
    data = release_file("new").read_bytes()
    sign_anything(data[:8] + b"\x7f" + data[9:])
    assert sync().refused("Upgrade")
    assert unharmed()


@pytest.mark.parametrize(("size", "cause"), [(1000, "over its stated size"), (2**40, "2 GiB")])
def test_a_compression_bomb(host, size, cause):
    sign_anything(bytes(2**28), size)
    assert sync().refused(cause)
    assert unharmed()


def test_keys_stay_out_of_the_site_and_old_releases_are_tidied(home):
    assert server("publish", release_file("x"), "--site", "site", "--keys", "site/k").refused(
        "outside"
    )
    for number in range(6):
        publish(f"r{number}")
        ok(qp("sync", "site"))
    assert len(list(Path("site/targets").iterdir())) == 3
    assert len(list(Path("site/metadata").iterdir())) == 3 * 2 + 2
    assert [
        path.name for path in home.rglob("*") if "qpk" in path.name or "partial" in path.name
    ] == ["release.qpk"]
    assert all(key.stat().st_mode & 0o077 == 0 for key in Path("keys").glob("*.pem"))


@pytest.mark.parametrize("rotated_again", [False, True])
def test_a_site_started_again_from_keys_of_before_a_rotation(host, rotated_again):
    shutil.copytree("keys", "backup")
    ok(server("rotate-keys", "--site", "site"))
    ok(sync())
    shutil.rmtree("site")
    publish("again", "--keys", "backup")
    if rotated_again:
        ok(server("rotate-keys", "--site", "site", "--keys", "backup"))
    assert sync().refused("--new-publisher")
    assert unharmed()
    ok(sync("--new-publisher"))
    assert (installed(), my_ratings()) == ("again", {"A": 5})
    publish("later", "--keys", "backup")
    ok(sync())
    assert installed() == "later"


def test_a_failed_change_of_publisher_forgets_nothing(host):
    shutil.copytree("site", "stale")
    publish("new")
    ok(sync())
    Path("site/metadata/timestamp.json").unlink()
    assert sync("--new-publisher").refused("Not a quietpick site")
    assert sync("stale").refused("older release")


@pytest.mark.parametrize("late", ["timestamp.json", "2.root.json"])
def test_a_mirror_half_copied_after_a_rotation_asks_for_patience(host, late):
    shutil.copytree("site", "mirror")
    ok(server("rotate-keys", "--site", "site"))
    publish("new")
    shutil.copytree("site", "mirror", dirs_exist_ok=True, ignore=shutil.ignore_patterns(late))
    done = sync("mirror")
    assert done.refused("Try again later")
    assert not re.search("pin|#root|new-publisher", done.err)
    assert unharmed()
    shutil.copy(f"site/metadata/{late}", "mirror/metadata")
    ok(sync("mirror"))
    assert installed() == "new"
