"""Public corpora that a build can download by name, with their credit and terms."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from quietpick.server.execution.pool import Report
from quietpick.shared.errors import UserError

CACHE_VARIABLE = "QUIETPICK_DATASETS"
MAX_BYTES = 2**30
"""Four times the largest of these downloads."""
_CHUNK_BYTES = 2**16
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Download:
    """A file, and its SHA-256 if the file is fixed and we know it."""

    url: str
    sha256: str | None = None

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True)
class Dataset:
    """One zip of a whole corpus, or the separate `::` tables of one."""

    downloads: tuple[Download, ...]
    credit: str


MOVIELENS_CREDIT = (
    "MovieLens ratings by GroupLens Research, University of Minnesota (Harper and Konstan, 2015, "
    "https://doi.org/10.1145/2827872). For research use: no commercial or revenue-bearing use "
    "without GroupLens's permission, and no stating or implying that they endorse it. Publications "
    "must acknowledge the data. It, and anything made from it such as this release, may be "
    "shared only under these same terms."
)
_GROUPLENS = "https://files.grouplens.org/datasets/movielens"
_TWEETINGS = "https://raw.githubusercontent.com/sidooms/MovieTweetings/master/latest"
_GOODBOOKS = "https://github.com/zygmuntz/goodbooks-10k/releases/download/v1.0"

DATASETS = {
    "ml-32m": Dataset(
        (
            Download(
                f"{_GROUPLENS}/ml-32m.zip",
                "e4a68655d7386b8f95f2f2424b2ff975dfdd15ffd59e0d864a14dca43e99d6ee",
            ),
        ),
        MOVIELENS_CREDIT,
    ),
    "ml-latest-small": Dataset((Download(f"{_GROUPLENS}/ml-latest-small.zip"),), MOVIELENS_CREDIT),
    "movietweetings": Dataset(
        (Download(f"{_TWEETINGS}/ratings.dat"), Download(f"{_TWEETINGS}/movies.dat")),
        "MovieTweetings ratings, copyright 2013 Simon Dooms, under the MIT licence "
        "(https://github.com/sidooms/MovieTweetings).",
    ),
    "goodbooks-10k": Dataset(
        (Download(f"{_GOODBOOKS}/goodbooks-10k.zip"),),
        "goodbooks-10k ratings by Zygmunt Zając (https://github.com/zygmuntz/goodbooks-10k), under "
        "CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/). This release is made "
        "from them, and may be shared under the same licence.",
    ),
}


def find(name: str) -> Dataset:
    if name not in DATASETS:
        raise UserError(f"There is no dataset {name[:40]!r}. Choose from: {', '.join(DATASETS)}.")
    return DATASETS[name]


def fetch(name: str, report: Report) -> Path:
    """Return a dataset's zip or folder, downloading whatever the cache lacks."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    folder = Path(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("quietpick")).absolute() / name
    paths = [_retrieve(download, folder, report) for download in find(name).downloads]
    return paths[0] if len(paths) == 1 else folder


class _Unusable(Exception):
    """A download is not the file that was asked for."""


@dataclass
class _DownloadProgress:
    """The interface that pooch asks of a progress bar. It also stops an endless download."""

    step: str
    report: Report
    total: int = 0
    draft: Path | None = None

    def update(self, _: int) -> None:
        """pooch passes its chunk size however little arrived, so the file itself is measured."""
        done = self.draft.stat().st_size if self.draft and self.draft.exists() else 0
        if done > MAX_BYTES:
            raise _Unusable(f"the download is over {MAX_BYTES:,} bytes")
        self.report(self.step, min(done / self.total, 1) if self.total else 0)

    def reset(self) -> None:
        """pooch calls this just before the end."""

    def close(self) -> None:
        self.report(self.step, 1)


def _retrieve(download: Download, folder: Path, report: Report) -> Path:
    import pooch
    from requests import HTTPError, RequestException
    from requests.exceptions import SSLError

    path = folder / download.name
    progress = _DownloadProgress(f"Downloading {download.name}", report)
    get = pooch.HTTPDownloader(progress, _CHUNK_BYTES, timeout=_TIMEOUT_SECONDS)

    def get_checked(url: str, draft: str, _: object) -> None:
        progress.draft = Path(draft)
        progress.update(0)
        get(url, draft, None)
        # Without a checksum, a login page or an empty file would stay in the cache for good.
        with Path(draft).open("rb") as file:
            if not (b"::" in file.read(100) if path.suffix == ".dat" else zipfile.is_zipfile(file)):
                raise _Unusable("the server sent something else, such as a login page")

    try:
        pooch.retrieve(download.url, download.sha256, path.name, folder, downloader=get_checked)
        return path
    except HTTPError as error:
        cause = f"the server answered {getattr(error.response, 'status_code', 'with an error')}"
    except SSLError:
        cause = "the host's certificate has expired or is not trusted, or this clock is wrong"
    except RequestException as error:
        cause = f"the connection failed ({type(error).__name__})"
    except _Unusable as error:
        cause = str(error)
    except ValueError:
        cause = "the download does not match its checksum"
    except PermissionError:
        raise UserError(
            f"Cannot write to {folder}. Set {CACHE_VARIABLE} to a folder that you can write to."
        ) from None
    stale = f" The copy in the cache does not have the SHA-256 {download.sha256}." * path.exists()
    checked = " A copy from anywhere will do, since its checksum is checked." * bool(
        download.sha256
    )
    host = urlsplit(download.url).hostname
    elsewhere = [
        name
        for name, dataset in DATASETS.items()
        if urlsplit(dataset.downloads[0].url).hostname != host
    ]
    others = f" These datasets come from other hosts: {', '.join(elsewhere)}." * bool(elsewhere)
    raise UserError(
        f"Cannot get {download.url}: {cause}.{stale}\n"
        f"Try again later, or download it by hand, save it as {path} and run the command again."
        f"{checked}{others}"
    )
