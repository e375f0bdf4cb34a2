"""Corpora that are downloaded by name, from a server on loopback."""

import hashlib
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from quietpick.server.corpus import datasets
from quietpick.server.corpus.datasets import DATASETS, Download
from quietpick.shared.errors import UserError
from tests.hosts import head, hosting, reply, self_signed
from tests.support import ok, server, write

RATINGS = "userId,movieId,rating\n" + "".join(f"{p},{i},4\n" for p in range(6) for i in (1, 2))


@pytest.fixture(autouse=True)
def host(monkeypatch):
    """Point every dataset at a host that has a small file under each real name."""
    write("site/ratings.dat", "1::0000001::7::1400000000\n")
    write("site/movies.dat", "0000001::Tide (1995)::Drama\n")
    for name in ("ml-32m", "ml-latest-small", "goodbooks-10k"):
        with zipfile.ZipFile(f"site/{name}.zip", "w") as archive:
            archive.writestr(f"{name}/ratings.csv", RATINGS)
            archive.writestr(f"{name}/movies.csv", "movieId,title\n1,Tide\n2,Moon\n")
            archive.writestr(f"{name}/tags.csv", "userId,movieId,tag\n")
    digest = hashlib.sha256(Path("site/ml-32m.zip").read_bytes()).hexdigest()
    monkeypatch.setenv(datasets.CACHE_VARIABLE, "cache")
    with hosting("site") as host:
        for name, dataset in DATASETS.items():
            near = [
                Download(f"{host.url}/{it.name}", it.sha256 and digest) for it in dataset.downloads
            ]
            monkeypatch.setitem(DATASETS, name, replace(dataset, downloads=tuple(near)))
        yield host


def fetch(name):
    return datasets.fetch(name, lambda step, share: None)


@pytest.mark.parametrize("name", DATASETS)
def test_a_dataset_is_downloaded_once_with_progress(name, host):
    shares = []
    path = datasets.fetch(name, lambda step, share: shares.append(share))
    assert (shares[0], shares[-1]) == (0, 1)
    assert fetch(name) == path
    assert len(host.requests) == len(DATASETS[name].downloads)


@pytest.mark.parametrize(
    ("name", "answer", "cause"),
    [
        ("ml-32m", reply(404), "answered 404"),
        ("ml-32m", [b""], "connection failed"),
        ("ml-latest-small", [head(200, Content_Length=99), b"PK"], "connection failed"),
        ("ml-latest-small", reply(200, b"<html>Log in</html>"), "something else"),
        ("movietweetings", reply(200), "something else"),
        ("goodbooks-10k", reply(200, bytes(2**19)), "is over"),
    ],
)
def test_a_failure_says_where_to_put_the_file(name, answer, cause, host, monkeypatch):
    monkeypatch.setattr(datasets, "MAX_BYTES", 2**18)
    host.fault = lambda *_: answer
    with pytest.raises(UserError, match=cause) as caught:
        fetch(name)
    assert not list(Path("cache", name).iterdir())
    places = [Path("cache", name, it.name).absolute() for it in DATASETS[name].downloads]
    assert f"save it as {places[0]}" in str(caught.value)
    for place in places:
        write(place, Path("site", place.name).read_bytes())
    assert fetch(name).exists()


def test_a_wrong_checksum_is_refused_from_the_host_and_from_the_cache():
    with zipfile.ZipFile("site/ml-32m.zip", "a") as archive:
        archive.writestr("more.csv", "")
    with pytest.raises(UserError, match="does not match its checksum"):
        fetch("ml-32m")
    write("cache/ml-32m/ml-32m.zip", "cut short")
    with pytest.raises(UserError, match="copy in the cache does not have the SHA-256"):
        fetch("ml-32m")


@pytest.mark.parametrize(
    ("name", "terms", "items"),
    [("ml-32m", "no commercial", 2), ("movietweetings", "MIT", 1), ("goodbooks-10k", "BY-SA", 2)],
)
def test_a_build_fills_in_the_terms_and_needs_no_protection(name, terms, items):
    ok(server("build", "--dataset", name, "--out", "x.qpk", "--credit", "Built by Ann."))
    facts = server("inspect", "x.qpk", "--json").json
    assert (facts["epsilon"], facts["items"]) == (None, items)
    assert terms in facts["credit"]
    assert facts["credit"].endswith("Built by Ann.")


def test_exactly_one_corpus_must_be_named(host):
    # Private ratings must never be built as public because a dataset was named beside them.
    both = [write("ours.csv", RATINGS), "--dataset", "ml-32m"]
    for words in ([], both, ["--dataset", "ml-1m"]):
        assert server("build", *words, "--out", "x.qpk").refused("ml-latest-small")
    assert not host.requests


def test_small_chunks_are_counted_by_their_own_size(host, monkeypatch):
    data = Path("site/ml-latest-small.zip").read_bytes()
    chunks = [b"1\r\n%c\r\n" % byte for byte in data]
    start = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    host.fault = lambda *_: [start, *chunks, b"0\r\n\r\n"]
    monkeypatch.setattr(datasets, "MAX_BYTES", 2**18)
    assert fetch("ml-latest-small").read_bytes() == data


def test_a_bad_certificate_is_named_with_the_ways_round_it(monkeypatch):
    with hosting("site", self_signed("certificate.pem")) as secure:
        far = Download(secure.url.replace("127.0.0.1", "localhost") + "/ml-32m.zip", "0" * 64)
        monkeypatch.setitem(DATASETS, "ml-32m", replace(DATASETS["ml-32m"], downloads=(far,)))
        with pytest.raises(UserError, match=r"(?s)certificate.*from anywhere.*movietweetings"):
            fetch("ml-32m")
