"""Servers and routes that misbehave."""

import gzip
import itertools
import os
import time

import pytest

from tests.faults.conftest import installed, publish, sync, unharmed
from tests.hosts import head, hosting, listening, reply, self_signed, socks_proxy
from tests.support import ok, qp

MIB = 2**20


def on_release(answer):
    return lambda path, start, body: answer(start, body) if "/targets/" in path else None


def interrupt(host):
    """Leave the client with one and a half MiB of a new release."""
    publish("new", padded=True)
    host.fault = on_release(
        lambda start, body: [b"".join(host.honest(start, body))[: 3 * MIB // 2 - start]]
    )
    assert sync().refused("cut the connection")
    assert unharmed()
    host.requests.clear()


def test_with_nothing_new_no_release_is_downloaded(host):
    assert "up to date" in ok(sync()).out
    assert host.requests
    assert not host.downloads()


def test_a_refused_connection(host):
    assert sync("http://127.0.0.1:1").refused("Cannot connect", "refused")
    assert unharmed()
    assert qp("status", "--json").json["source"] == host.url


def test_an_untrusted_certificate_and_a_redirect_to_http(host):
    with hosting("site", self_signed("host.crt")) as secure:
        assert sync(secure.url).refused("certificate")
        trusting = os.environ | {"SSL_CERT_FILE": "host.crt"}
        ok(sync(secure.url, env=trusting))
        secure.fault = lambda path, *_: reply(302, Location=host.url + path)
        assert sync(env=trusting).refused("plain HTTP")
    assert not host.requests
    assert unharmed()


@pytest.mark.parametrize(
    "proxy", ["http://127.0.0.1:1", "socks5://127.0.0.1:1", "socks4://127.0.0.1:1"]
)
def test_a_dead_proxy_is_never_gone_around(host, proxy):
    assert sync(env=os.environ | {"ALL_PROXY": proxy}).refused("proxy")
    assert not host.requests


def test_through_an_http_proxy_and_a_socks_proxy(host):
    publish("new")
    with hosting("site") as proxy:
        ok(sync(env=os.environ | {"HTTP_PROXY": proxy.url}))
    assert all(request.startswith(f"GET {host.url}/".encode()) for request in proxy.requests)
    assert (installed(), host.requests) == ("new", [])
    tunnels = []
    with listening(socks_proxy(tunnels)) as port:
        ok(sync(env=os.environ | {"ALL_PROXY": f"socks5h://127.0.0.1:{port}"}))
    assert len(tunnels) == len(host.requests) > 0


def test_a_cut_download_resumes_from_a_whole_mib(host):
    interrupt(host)
    host.fault = None
    ok(sync())
    (request,) = host.downloads()
    assert (b"Range: bytes=1048576-\r\n" in request, installed()) == (True, "new")


@pytest.mark.parametrize(
    "answer",
    [
        lambda body: reply(200, body),
        lambda body: reply(206, body[5:], Content_Range=f"bytes 5-{len(body) - 1}/{len(body)}"),
        lambda body: reply(416),
    ],
)
def test_a_bad_answer_to_range_starts_again_from_zero(host, answer):
    interrupt(host)
    host.fault = on_release(lambda start, body: answer(body) if start else None)
    ok(sync())
    assert installed() == "new"
    assert sum(b"Range" in request for request in host.downloads()) == 1


def test_a_damaged_partial_file_gets_one_clean_retry(host, home):
    interrupt(host)
    with next(home.glob("*/*.partial")).open("r+b") as partial:
        partial.write(b"wrong")
    host.fault = None
    ok(sync())
    assert ([b"Range" in request for request in host.downloads()], installed()) == (
        [True, False],
        "new",
    )


@pytest.mark.parametrize("sent", [10, 2 * MIB], ids=["headers", "body"])
@pytest.mark.parametrize("pause", [0.1, 3], ids=["drips", "stalls"])
def test_a_slow_server_is_given_up(host, home, sent, pause):
    def slowly(start, body):
        data = b"".join(reply(200, body))
        yield data[:sent]
        for at in range(sent, sent + 100):
            time.sleep(pause)
            yield data[at : at + 1]

    publish("new", padded=True)
    host.fault = on_release(slowly)
    assert sync("--timeout", 1).refused("too slow")
    assert next(home.glob("*/*.partial")).stat().st_size >= sent - 1000
    assert unharmed()


@pytest.mark.parametrize(
    ("name", "cause"), [("/targets/", "checksum"), ("timestamp", "bytes of metadata")]
)
def test_an_endless_body(host, name, cause):
    publish("new")
    host.fault = lambda path, *_: (
        name in path and itertools.chain([head(200)], itertools.repeat(b"x" * MIB, 10_000))
    )
    assert sync().refused(cause)
    assert unharmed()


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_gets_three_tries_and_a_capped_wait(host, status, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    host.fault = lambda *_: reply(status, Retry_After=10**9)
    assert qp("sync").refused(str(status), "later")
    assert (len(host.requests), waits) == (3, [5, 5])


def test_cookies_and_etags_never_come_back(host):
    def tagging(path, start, body):
        marks = {"Set_Cookie": "id=marker; Path=/", "ETag": '"marker"'}
        if not path.startswith("/moved"):
            return reply(301, Location="/moved" + path, **marks)
        file = host.folder / path.removeprefix("/moved/")
        return host.honest(start, file.read_bytes() if file.exists() else None, **marks)

    publish("new")
    host.fault = tagging
    ok(sync())
    ok(sync())
    assert installed() == "new"
    assert not any(b"marker" in request for request in host.requests)


def test_a_redirect_loop(host):
    host.fault = lambda path, *_: reply(302, Location=path)
    assert sync().refused("loop")
    assert len(host.requests) < 10


def test_a_web_page_for_every_path(host, home):
    host.fault = lambda *_: reply(200, b"<!doctype html><p>Welcome")
    assert sync().refused("Not a quietpick site")
    assert sync(host.url, "--library", "fresh").refused("Not a quietpick site")
    assert not (home / "fresh/source.json").exists()
    assert unharmed()


@pytest.mark.parametrize("name", ["/targets/", "timestamp.json", "snapshot.json", ".targets.json"])
def test_a_flipped_bit_is_refused_after_one_retry(host, name):
    publish("new")
    host.fault = lambda path, _, body: (
        name in path and reply(200, body[:150] + bytes([body[150] ^ 1]) + body[151:])
    )
    assert sync().refused("unchanged")
    assert sum(name.encode() in request for request in host.requests) == 2
    assert unharmed()


def test_a_mirror_stands_in_for_a_failing_source(host):
    publish("new")
    host.fault = lambda *_: reply(404)
    ok(sync(host.url, "--mirror", "site"))
    publish("newer")
    ok(sync())
    assert installed() == "newer"


def test_plain_http_to_another_machine_needs_a_pin(host):
    # The proxy answers for the made-up host, so that nothing leaves loopback.
    environment, pin = os.environ | {"HTTP_PROXY": host.url}, publish("new")
    assert sync("http://films.invalid", "--library", "b", env=environment).refused("pin")
    assert not host.requests
    ok(sync("http://films.invalid" + pin, "--library", "b", env=environment))


@pytest.mark.parametrize("exempt", ["[::1]", "fd00::/8"])
def test_an_odd_no_proxy_is_harmless_or_named(host, exempt):
    ok(sync(env=os.environ | {"NO_PROXY": exempt}))
    done = sync(env=os.environ | {"NO_PROXY": exempt, "HTTP_PROXY": host.url})
    assert done.code == 0 or done.refused("NO_PROXY")


def test_a_proxy_of_an_unknown_kind_is_named(host):
    assert sync(env=os.environ | {"ALL_PROXY": "socks://127.0.0.1:1"}).refused("in ALL_PROXY")


def test_a_host_that_says_400_gzips_metadata_and_has_an_escaped_path(host):
    def odd(path, start, body):
        file = host.folder / path.removeprefix("/a%2Fb%23c/")
        if not path.startswith("/a%2Fb%23c/") or not file.exists():
            return reply(400)
        if file.suffix == ".json":
            return reply(200, gzip.compress(file.read_bytes()), Content_Encoding="gzip")
        return reply(200, file.read_bytes())

    publish("new")
    host.fault = odd
    ok(qp("sync", f"{host.url}/a%2Fb%23c"))
    assert installed() == "new"
    host.fault = lambda *_: reply(200, gzip.compress(bytes(2**24)), Content_Encoding="gzip")
    assert qp("sync").refused("bytes of metadata")
