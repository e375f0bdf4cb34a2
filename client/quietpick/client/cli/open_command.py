"""The command that serves the page."""

from typing import Annotated

import typer

from quietpick.client import Library
from quietpick.client.cli.options import Name


def open_command(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to listen on; 0 takes a free one.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    name: Name = None,
) -> None:
    """Do everything in your browser, on a private page that this device serves.

    Examples:
      quietpick open
      quietpick open --library books
    """
    from quietpick.client.web.local.server import serve

    serve(Library.open(name=name).name, port, browser=not no_browser)
