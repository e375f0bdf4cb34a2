"""The `quietpick` command. Only the command that runs is imported, so that it starts at once."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from quietpick.shared.errors import UserError
from quietpick.shared.terminal.program import run

_PANELS = {
    "Get started": {
        "open": "open_command",
        "sync": "sync_command",
        "import": "import_command",
        "quiz": "rate_commands",
        "status": "status_command",
    },
    "Picks": {
        **dict.fromkeys(("recommend", "similar", "predict", "search"), "picks_commands"),
        "why": "why_command",
        "check": "check_command",
    },
    "Your library": {
        **dict.fromkeys(("rate", "rank"), "rate_commands"),
        **dict.fromkeys(("ratings", "seen", "watchlist", "available", "hide"), "shelf_commands"),
        **{name: f"{name}_command" for name in ("review", "forget", "export")},
    },
}


def _options(
    library: Annotated[str | None, typer.Option(help="Use another library, such as books.")] = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Recommendations from your own ratings, which never leave this device.

    To start:
      quietpick sync SOURCE
      quietpick import letterboxd.zip
      quietpick recommend
    """
    if version:
        from importlib.metadata import version as installed

        print(f"quietpick {installed('quietpick')}")
        raise typer.Exit
    if library is not None:
        os.environ["QUIETPICK_LIBRARY"] = library


def make_app(only: str = "") -> typer.Typer:
    """Return the program with just the command `only`, or with all if there is none so named."""
    known = any(only in commands for commands in _PANELS.values())
    app = typer.Typer(
        no_args_is_help=True, pretty_exceptions_enable=False, add_completion=not known
    )
    app.callback(invoke_without_command=True)(_options)
    for panel, commands in _PANELS.items():
        for name, module in commands.items():
            if name == only or not known:
                function = getattr(import_module(f"{__name__}.{module}"), f"{name}_command")
                # Without this setting, a negative rating would be read as an option.
                settings = {"ignore_unknown_options": name == "rate"}
                app.command(name, rich_help_panel=panel, context_settings=settings)(function)
    return app


def _advise(error: UserError) -> str:
    from quietpick.client.cli.advice import advise

    return advise(error)


def _keep_freed_memory() -> None:
    """Once glibc has freed so large a block, it reuses memory for any array up to that size.

    Otherwise each of numpy's temporaries gets fresh pages, which takes a quarter of `recommend`.
    """
    bytes(30 * 2**20)


def main() -> None:
    os.umask(0o077)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we need no threads, and they start slowly
    _keep_freed_memory()
    run(lambda: make_app("".join(sys.argv[1:2]))(prog_name="quietpick"), _advise)
