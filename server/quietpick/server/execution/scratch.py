"""A private folder for copies of the ratings, which does not outlast the program."""

import atexit
import shutil
import signal
import tempfile
import threading
from pathlib import Path

_STOPS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


class Scratch:
    """While it is open, SIGTERM and SIGHUP unwind the program as Ctrl-C does."""

    def __init__(self) -> None:
        main = threading.current_thread() is threading.main_thread()
        # A signal that is ignored, as under nohup, or handled already, stays so.
        self._caught = [
            stop for stop in _STOPS if main and signal.getsignal(stop) == signal.SIG_DFL
        ]
        for number in self._caught:
            signal.signal(number, self._stop)
        self.path = Path(tempfile.mkdtemp(prefix="quietpick-"))
        # A task that is still running may write one more file. This runs after the last has ended.
        atexit.register(shutil.rmtree, self.path, ignore_errors=True)

    def _stop(self, number: int, _: object) -> None:
        while self._caught:  # a second signal must not cut the cleaning short
            signal.signal(self._caught.pop(), signal.SIG_IGN)
        raise SystemExit(128 + number)

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        while self._caught:
            signal.signal(self._caught.pop(), signal.SIG_DFL)
