"""Writing a site's front page, and with it the app if the site has one.

The app's files are in a folder that is named after their content, and the three files at the top
of the site are replaced last. A visitor therefore gets one whole version of the app.
"""

import hashlib
import html
import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from string import Template

from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.files import replacing

INDEX, MANIFEST, SERVICE_WORKER = "index.html", "manifest.json", "service-worker.js"
APP = "app"
VERSION = "[0-9a-f]{16}"
"""The pattern of a folder's name within `APP`."""
MAX_NAME = 60

_DEFAULT_NAME = "quietpick"
_OUR_MARK = '<meta name="generator" content="quietpick">'


def prepare(site: Path, *, app: bool, runtime: Path | None, name: str | None) -> dict[str, bytes]:
    """Return the files to write, by their paths in the site. This changes nothing in it.

    A site keeps the app and its name once it has them.
    """
    index = (site / INDEX).read_text("utf-8", "replace") if (site / INDEX).is_file() else None
    operators_own = index is not None and _OUR_MARK not in index
    if operators_own and (app or name is not None):
        raise UserError(
            f"{site / INDEX} is your own page, and would be replaced. "
            "Move it away, or publish into a folder of its own within your site."
        )
    app = app or (not operators_own and bool(_versions(site)))
    if runtime is not None and not app:
        raise SettingError("The runtime is only for the app.", "Add {app}, or leave out {runtime}.")
    if operators_own:
        return {}
    if name is None:
        title = re.search("<title>(.*)</title>", index or "")
        name = html.unescape(title[1]) if title else _DEFAULT_NAME
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or re.search("[\0-\x1f\ud800-\udfff]", name):
        raise UserError(f"Give the site a name of 1 to {MAX_NAME} printable characters.")
    if app:
        return _with_app(site, runtime, name)
    return {INDEX: _filled(Path(__file__).with_name("plain.html"), name=html.escape(name))}


def write(site: Path, files: Mapping[str, bytes]) -> list[str]:
    """Write what `prepare` returned, in its order. Return notes for the operator."""
    for name, content in files.items():
        path = site / name
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(content)
    if SERVICE_WORKER not in files:
        return []
    for folder in set(_versions(site)) - {(site / name).parent for name in files}:
        shutil.rmtree(folder)
    return ["The site's address opens the app. Browsers need HTTPS for it, or localhost."]


def _with_app(site: Path, runtime: Path | None, name: str) -> dict[str, bytes]:
    from quietpick.server.app import bundle, downloads

    published = (path for folder in _versions(site) for path in folder.iterdir())
    contents = bundle.app_folder(downloads.runtime(runtime, published), downloads.wheels())
    folder = f"{APP}/{_version(contents)}"
    files = {f"{folder}/{file}": content for file, content in sorted(contents.items())}
    files[MANIFEST] = json.dumps(_manifest(name, folder), indent=1).encode()
    index = bundle.client_file(f"web/browser/{INDEX}")
    files[INDEX] = _filled(index, name=html.escape(name), folder=folder)
    listing = {"version": _version(files), "files": list(map(_described, files.items()))}
    script = bundle.client_file(f"web/browser/{SERVICE_WORKER}").read_bytes()
    files[SERVICE_WORKER] = f"const APP = {json.dumps(listing, indent=1)};\n\n".encode() + script
    return files


def _described(file: tuple[str, bytes]) -> dict[str, object]:
    path, content = file
    return {"path": path, "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def _manifest(name: str, folder: str) -> dict[str, object]:
    """Describe the app to a phone's home screen."""
    return {
        "name": name,
        "start_url": "./",
        "display": "standalone",
        "background_color": "#f6f2ea",
        "theme_color": "#f6f2ea",
        "icons": [{"src": f"{folder}/icon.png", "sizes": "512x512", "type": "image/png"}],
    }


def _version(files: Mapping[str, bytes]) -> str:
    listing = json.dumps(list(map(_described, sorted(files.items()))))
    return hashlib.sha256(listing.encode()).hexdigest()[:16]


def _versions(site: Path) -> list[Path]:
    return [path for path in site.glob(f"{APP}/*/") if re.fullmatch(VERSION, path.name)]


def _filled(template: Path, **values: str) -> bytes:
    return Template(template.read_text("utf-8")).substitute(values).encode()
