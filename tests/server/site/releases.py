"""Small releases to publish, and what a reader of a site sees."""

import json
import re
import time
from dataclasses import replace
from pathlib import Path

from quietpick.server.privacy.accounting import mu_for
from quietpick.shared.release.about import About, Guarantee
from quietpick.shared.release.file import write_release
from tests.support import made_release, server


def guarantee(measurement, epsilon=4):
    return Guarantee(epsilon, 1e-6, mu_for(epsilon, 1e-6 - 1e-8), 1e-8, str(measurement))


def protected(measurement, epsilon=4):
    return About(int(time.time()), protected=True, guarantee=guarantee(measurement, epsilon))


def publishing(about=None, *options, site="site", release=None):
    """Run `publish` on a release, by default of public data, and return how that went."""
    release = release or made_release("ABC", {"AB": 0.5})
    write_release(replace(release, about=about or release.about), Path("release.qpk"))
    return server("publish", "release.qpk", "--site", site, *options)


def pin(done):
    assert done.code == 0, done.err
    return re.search("#root=[0-9a-f]{64}", done.out)[0]


def current_targets(site="site"):
    version = json.loads(Path(site, "metadata/timestamp.json").read_text())["signed"]["version"]
    return Path(site, f"metadata/{version}.targets.json")


def charges(site="site"):
    target = json.loads(current_targets(site).read_text())["signed"]["targets"]["release.qpk.zst"]
    return target["custom"]["privacy"]["charges"]
