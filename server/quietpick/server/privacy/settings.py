"""What an operator chooses about protection."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Privacy:
    """Asks for a protected build. Public data has None in its place."""

    secret: bytes
