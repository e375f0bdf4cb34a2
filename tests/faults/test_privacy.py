"""The promise that ratings never leave the device, and that forgetting leaves no trace."""

import struct
import subprocess
import sys

from quietpick.client.cli import make_app
from quietpick.shared.release.catalogue import Item
from tests.faults.conftest import publish, sync
from tests.hosts import hosting
from tests.support import Done, install, ok, qp, server, write


def run_patched(patch, *args):
    code = f"{patch}\nfrom quietpick.client.cli import main\nmain()"
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, args)], capture_output=True, text=True
    )
    return Done(done.returncode, done.stdout, done.stderr)


def test_a_server_receives_the_same_bytes_whatever_the_ratings(films):
    ok(server("publish", films, "--site", "first"))
    publish("update", "--keys", "keys", site="second")
    recordings = []
    with hosting("first") as host:
        for count in (0, 3, 5000):
            library = ["--library", f"of{count}"]
            ok(qp("sync", films, *library))
            rows = "".join(f"{n},{1 + n % 5}\n" for n in range(1, count + 1))
            ok(qp("import", write("mine.csv", "item_id,rating\n" + rows), *library))
            publish("stand-in", site="third")
            ok(qp("sync", "stand-in.qpk", "--force", *library))
            for folder in ("first", "first", "second"):
                host.folder = host.folder.with_name(folder)
                ok(sync(host.url, "--force", *library))
            recordings.append(b"".join(host.requests))
            assert len(host.downloads()) == 2
            host.requests.clear()
    assert recordings[0] == recordings[1] == recordings[2]


def test_verbose_prints_each_request_in_full(host):
    publish("new")
    shown = [block.split("\n") for block in ok(sync("--verbose")).err.split("GET ")[1:]]
    received = [request.decode().strip().split("\r\n") for request in host.requests]
    assert [lines[0] for lines in shown] == [host.url + lines[0].split()[1] for lines in received]
    assert [lines[1 : lines.index("")] for lines in shown] == [lines[1:] for lines in received]


NO_SOCKETS = """
import os, sys
sys.addaudithook(lambda event, _: event.startswith(("socket.", "subprocess.")) and os._exit(99))
"""


def test_every_other_command_works_without_sockets(host):
    write("mine.csv", "title,rating\nB,4\nUnknown,2\n")
    commands = [
        *(
            [name, "C"]
            for name in ("predict", "why", "similar", "search", "seen", "hide", "watchlist")
        ),
        *([name] for name in ("status", "ratings", "review", "export", "check", "available")),
        ["recommend", "--with", "mine.csv"],
        ["import", "mine.csv"],
        ["rate", "A", 3],
        ["rank", "A", "B"],
        ["forget", "A"],
    ]
    for command in commands:
        ok(run_patched(NO_SOCKETS, *command))
    assert run_patched(NO_SOCKETS, "quiz").refused("terminal")
    assert run_patched(NO_SOCKETS, "sync").code == 99
    assert {c.name for c in make_app().registered_commands} == {
        "open",
        "quiz",
        "sync",
        *(c[0] for c in commands),
    }


def test_files_are_private(host, home):
    ok(qp("export", "backup.json"))
    paths = [home, *home.rglob("*"), home.with_name("backup.json")]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_forgetting_leaves_no_trace(home):
    install([Item("secret-id", "Zanzibar Nights", 1999), *(f"i{n}" for n in range(300))])
    rows = "".join(f"i{n},3\n" for n in range(300))

    def traces():
        files = [
            path.read_bytes()
            for path in home.rglob("*")
            if path.is_file() and path.suffix != ".qpk"
        ]
        marks = (b"secret-id", b"anzibar", struct.pack(">d", 4.321))
        return [mark for mark in marks if any(mark in data for data in files)]

    for erase in (
        ["forget", "zanzibar nights"],
        ["forget", "--id", "secret-id"],
        ["forget", "--all"],
    ):
        ok(qp("import", write("mine.csv", f"title,rating\nZanzibar Nights,4.321\n{rows}")))
        ok(qp("rate", "Zanzibar Nights", 4.321))
        assert len(traces()) == 3
        ok(qp(*erase))
        assert traces() == []


def test_a_crash_prints_no_rating(host):
    ok(qp("rate", "C", 4.321))
    patch = (
        "from quietpick.shared.scoring.profile import Profile\n"
        "Profile.rank = lambda self, *_: int(str(self.ratings))"
    )
    done = run_patched(patch, "recommend")
    assert (done.code, "ValueError" in done.err) == (70, True)
    assert "4.321" not in done.out + done.err
