"""The command that tests the picks against the user's own past."""

from quietpick.client import Library, wording
from quietpick.client.cli import output
from quietpick.client.cli.options import Json, Name
from quietpick.shared.terminal.render import print_text


def check_command(as_json: Json = False, name: Name = None) -> None:
    """Replay your history, and see how much of it the picks would have foretold.

    Example:
      quietpick check
    """
    replay = Library.open(name=name).check()
    if as_json:
        return output.print_json(replay._asdict())
    for line in wording.replay_lines(replay):
        print_text(line)
