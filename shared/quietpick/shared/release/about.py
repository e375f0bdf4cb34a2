"""Where a release comes from, and what it promises the people whose ratings made it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Guarantee:
    """Differential privacy for one person. docs/privacy.md has the proof.

    `mu` is the Gaussian parameter of all the measurements together, and `threshold_delta` is the
    part of `delta` that went on choosing the items. `measurement` is a random id, by which
    `publish` knows that a release made from the same noisy numbers costs nothing more.
    """

    epsilon: float
    delta: float
    mu: float
    threshold_delta: float
    measurement: str


@dataclass(frozen=True)
class About:
    """`built` is in Unix seconds, at the start of that day.

    `protected` says that the ratings were not public; only a `guarantee` says what that is worth.
    A `personal` release holds data whose terms forbid publishing it.
    """

    built: int
    method: str = ""
    protected: bool = False
    credit: str = ""
    guarantee: Guarantee | None = None
    personal: bool = False

    @property
    def protection(self) -> str:
        """Say in a line how well the contributors are hidden."""
        if guarantee := self.guarantee:
            return (
                "differential privacy for each contributor, with epsilon "
                f"{guarantee.epsilon:g} and delta {guarantee.delta:g}"
            )
        return "noise that carries no guarantee" if self.protected else "none (public data)"
