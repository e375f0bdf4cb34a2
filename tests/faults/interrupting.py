"""Running a command in a process of its own, and sending it a signal part of the way through."""

import multiprocessing
import os
import signal
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

# Each run is forked with everything imported, so that signals land in the real work.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "pytest",
        "quietpick.client.cli.import_command",
        "quietpick.client.library.imports.importing",
        "quietpick.client.sync",
        "quietpick.server.cli",
        "quietpick.server.site.publish",
    ]
)
_OUTPUTS = Path("command.out"), Path("command.err")


def _run(side, args, environment, clock):
    os.environ.clear()
    os.environ |= environment
    sys.argv = ["program", *map(str, args)]
    sys.stdout, sys.stderr = (path.open("w", 1) for path in _OUTPUTS)
    main = import_module(f"quietpick.{side}.cli").main
    clock.send("began")
    try:
        main()
    finally:
        clock.send("ended")


def interrupted(side, args, delay, how=signal.SIGKILL):
    """Run a command, and signal it after `delay` unless that is None.

    Return its exit code, its two outputs, and the seconds that it took.
    """
    ours, theirs = _FORKS.Pipe(duplex=False)
    run = _FORKS.Process(target=_run, args=(side, args, dict(os.environ), theirs))
    with theirs:
        run.start()
    with ours:
        ours.recv()
        began = time.monotonic()
        if delay is not None and not ours.poll(delay):
            with suppress(ProcessLookupError):
                os.kill(run.pid, how)
        ours.poll(None)
        took = time.monotonic() - began
    run.join()
    return run.exitcode, *(path.read_text() for path in _OUTPUTS), took
