"""Options that the help shows in a panel of their own."""

from typing import Any

import typer


def option(panel: str, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **more)
