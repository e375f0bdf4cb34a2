"""How both programs meet the terminal: text stays text, and failures reveal no data."""

import atexit
import gc
import io
import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from quietpick.shared.errors import ChoiceNeeded, SettingError, UserError

# Control characters, line separators, marks that reorder the text around them, and undecoded bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return `text` as one line that cannot drive a terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str) -> None:
    """Write a remark to standard error, which keeps piped results clean."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def with_options(advice: str) -> str:
    """Write each setting in braces as its option: `{min_raters}` becomes `--min-raters`."""
    return re.sub(r"\{([a-z_]+)\}", lambda found: "--" + found[1].replace("_", "-"), advice)


def option_advice(error: UserError, options: Mapping[str, str] | None = None) -> str:
    """Name the option that makes a choice. It is called as the choice is, unless `options` say."""
    if isinstance(error, SettingError):
        return with_options(error.advice)
    if not isinstance(error, ChoiceNeeded):
        return ""
    option = (options or {}).get(error.choice) or f"--{error.choice.replace('_', '-')}"
    given = [f"{option} {shlex.quote(value)}" for value in error.values] or [option]
    return f"Add {' or '.join(given)}"


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed before we started
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(sys.stdout.buffer, io.RawIOBase):
            # Unbuffered output takes a write that a full disk cut short for a whole one.
            sys.stdout = open(sys.stdout.fileno(), "w", 1, sys.stdout.encoding, closefd=False)  # noqa: SIM115
        sys.stdout.reconfigure(errors="backslashreplace")


def _flush() -> None:
    """Fail now if the output cannot be written, and not once more as Python exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def report_bug(error: Exception) -> None:
    import traceback

    # An exception's text can quote a rating, so only its type and its place are shown.
    say("".join(traceback.format_tb(error.__traceback__)) + type(error).__name__)
    say("This is a bug in quietpick. Please report the lines above; they hold no ratings.")


def run(command: Callable[[], object], advise: Callable[[UserError], str] = option_advice) -> None:
    """Run a program's commands, and turn any failure into a message and an exit code."""
    # Searching freshly imported libraries for garbage would take a fifth of a short command.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)

    _prepare_streams()
    try:
        try:
            command()
        finally:
            _flush()
    except UserError as error:
        say(f"Error: {error}\n{advise(error)}".rstrip())
        sys.exit(1)
    except BrokenPipeError:  # whoever was reading has seen enough
        sys.exit(1)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        say(f"Error: {error.strerror or type(error).__name__}{where}.")
        say("Check the path, its permissions and the free space, then run the command again.")
        sys.exit(1)
    except MemoryError:
        say("Error: out of memory. Close other programs, then run the command again.")
        sys.exit(1)
    except Exception as error:
        report_bug(error)
        sys.exit(70)
