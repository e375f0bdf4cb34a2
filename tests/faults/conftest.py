import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import write_release
from tests.hosts import hosting
from tests.support import made_release, my_ratings, ok, process, qp, server


def release_file(name, padded=False):
    """Write a release whose credit is its name. A padded one takes about 3 MB to download."""
    rng = np.random.default_rng(0)
    padding = [Item(f"pad{n}", "Pad", isbn=(rng.bytes(30_000).hex(),)) for n in range(100 * padded)]
    release = made_release(["A", "B", "C", *padding], {"AB": 0.5})
    write_release(replace(release, about=About(1_790_000_000, credit=name)), Path(f"{name}.qpk"))
    return Path(f"{name}.qpk")


def publish(name, *options, site="site", padded=False):
    """Publish a new release, whatever the size of the last, and return the pin."""
    file = release_file(name, padded)
    out = ok(server("publish", file, "--site", site, "--force", *options)).out
    return re.search("#root=[0-9a-f]{64}", out)[0]


def installed():
    return qp("status", "--json").json["release"]["credit"]


def sync(*args, **options):
    return process("quietpick", "sync", *args, **options)


def unharmed():
    """Check that the rating is whole and that the old release still answers."""
    assert (my_ratings(), installed()) == ({"A": 5}, "old")
    assert qp("recommend", "--json").json[0]["item_id"] == "B"
    return True


@pytest.fixture
def host():
    """A host from which the client has synced the release "old", and then rated A."""
    publish("old")
    with hosting("site") as host:
        ok(qp("sync", host.url))
        ok(qp("rate", "A", 5))
        host.requests.clear()
        yield host
