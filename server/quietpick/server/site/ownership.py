"""Which keys sign which site, and what those keys remember of it.

The first site's keys lie in the operator's keys folder itself, and each later site's in a folder
under `sites/`. A site finds its keys by its first root, so it can be moved or copied.
"""

import json
import os
import time
from pathlib import Path

from quietpick.server.keys import KeysFolder
from quietpick.server.site import folder, keyring
from quietpick.server.site.account import Account
from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.files import replacing
from quietpick.shared.release.site import ACCOUNT, METADATA, root_name

_RECORD = "accounts.json"


def check_apart(site: Path, keys: Path) -> None:
    """Refuse keys that would be published, with this site or with another."""
    for place in (keys, *keys.parents):
        if place == site.resolve() or (place / METADATA / root_name(1)).exists():
            raise SettingError(
                f"The keys would be published with the site in {place}.",
                "Give {keys} a folder outside it.",
            )
    for stray in site.rglob("[0-9]*.online.pem"):
        raise UserError(f"The key {stray} would be published. Move its folder outside {site}.")


def keys_of(site: Path, home: KeysFolder) -> Path:
    """Return the folder of a site's keys. A new site's holds none yet, and may not exist."""
    folders = [home.path, *sorted(home.path.glob("sites/*/"))]
    if published := keyring.roots(site / METADATA):
        for keys in folders:
            if keyring.roots(keys)[: len(published)] == published:
                return keys
        raise SettingError(
            f"{site} was signed with other or newer keys than those in {home.path}, so its clients "
            "would refuse this.",
            "Give the right {keys}, or publish to a new {site}.",
        )
    # A site that was deleted carries on where it was, with its keys and its account.
    used = [keys for keys in folders if str(site.resolve()) in _recorded(keys)]
    if used:
        return max(used, key=last_version)
    if home.chosen or not keyring.roots(home.path):
        return home.path
    return home.path / "sites" / os.urandom(4).hex()


def other_sites(site: Path, keys: Path) -> list[str]:
    """Return the other places at which these keys have signed a site that is still there."""
    return [
        place for place in _recorded(keys) if place != str(site.resolve()) and Path(place).exists()
    ]


def account_of(site: Path, keys: Path) -> Account:
    """Return all that the site's signed metadata and the keys' own copy know to be published.

    Either can be behind: the site after it is deleted or damaged, the keys after a restore.
    Whatever these keys have signed anywhere counts, since one pin stands for all of it.
    """
    published, versions = len(keyring.roots(site / METADATA)), folder.versions(site)
    unretired = keyring.roots(keys)[max(published - 1, 0) :]
    targets = {version: folder.signed_target(site, version, unretired) for version in versions}
    newest = max([*versions, folder.current_version(site) or 0])
    begun = bool(newest or published)
    if begun and not targets.get(newest) and not 0 < newest <= last_version(keys):
        raise SettingError(
            f"The latest metadata in {site / METADATA} is missing, damaged or not signed by your "
            f"key, and the keys in {keys} are too old to say what it held. The privacy account is "
            "in it.",
            "Restore that folder from a mirror, or give the latest {keys}.",
        )
    copies = [
        Account.from_json(target.custom[ACCOUNT])
        if ACCOUNT in target.custom
        else Account(unaccounted=True)
        for target in targets.values()
        if target
    ]
    copies += _recorded(keys).values()
    account = Account()
    for copy in copies:
        account = account.merged(copy)
    return account


def record(site: Path, keys: Path, account: Account, version: int | None = None) -> None:
    """Keep the account beside the keys, and then the `version` that is about to be signed."""
    places = [*_recorded(keys), str(site.resolve())]
    with replacing(keys / _RECORD, 0o600) as file:
        file.write(json.dumps(dict.fromkeys(places, account.to_json())).encode())
    for name, number in {"version": version, "signed": int(time.time())}.items() if version else ():
        with replacing(keys / name) as file:
            file.write(str(number).encode())


def last_version(keys: Path) -> int:
    """Return the latest version that these keys have signed."""
    return _number_in(keys / "version")


def last_signed(keys: Path) -> int:
    """Return when these keys last signed, by the clock of that day, or 0 if they never did."""
    return _number_in(keys / "signed") or last_version(keys)


def _number_in(path: Path) -> int:
    try:
        return int(path.read_text()) if path.exists() else 0
    except ValueError:
        raise _damaged(path) from None


def _recorded(keys: Path) -> dict[str, Account]:
    path = keys / _RECORD
    try:
        stored = json.loads(path.read_bytes()) if path.exists() else {}
        return {place: Account.from_json(account) for place, account in stored.items()}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise _damaged(path) from None


def _damaged(path: Path) -> UserError:
    return UserError(
        f"{path} is damaged. Restore it from your backup or, if your sites are whole, delete it."
    )
