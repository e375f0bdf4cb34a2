"""The privacy account of one set of keys: which measurements were published, and when.

Gaussian measurements compose exactly, so the account adds up their mu and converts it once, at a
delta of DELTA less what the measurements spent on choosing items.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from quietpick.server.privacy.settings import DELTA
from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.release.about import Guarantee

YEAR = 365 * 86400
MAX_CHARGES = 500
"""So many charges take under 56 KiB of the 64 that a client reads. Older ones are summed."""
_ROUNDING = 1e-6  # a release made at epsilon 10 must fit a limit of 10


class Charge(NamedTuple):
    """One measurement, first published at `time` in Unix seconds, or the sum of several."""

    id: str
    time: int
    mu: float
    threshold_delta: float
    measurements: int = 1


class Total(NamedTuple):
    epsilon: float
    delta: float
    measurements: int


class Room(NamedTuple):
    """How many more releases at `epsilon` fit today. If none does, `later` is when one will."""

    epsilon: float
    releases: int
    later: datetime | None


_NOTHING = Charge("", 0, 0.0, 0.0, 0)


@dataclass(frozen=True)
class Account:
    """`charges` go from old to new, and `earlier` sums all those before them.

    `unaccounted` says that the site has also published a release with no guarantee.
    """

    charges: tuple[Charge, ...] = ()
    earlier: Charge = _NOTHING
    unaccounted: bool = False

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Account":
        def parse(fields: dict[str, Any]) -> Charge:
            numbers = float(fields["mu"]), float(fields["threshold_delta"])
            count = int(fields.get("measurements", 1))
            return Charge(str(fields["id"]), int(fields["time"]), *numbers, count)

        charges = tuple(map(parse, stored["charges"]))
        return cls(charges, parse(stored["earlier"]), bool(stored["unaccounted"]))

    def to_json(self) -> dict[str, Any]:
        def fields(charge: Charge) -> dict[str, Any]:
            # TUF signs canonical JSON, which has no fractions, so they are written as text.
            numbers = {"mu": repr(charge.mu), "threshold_delta": repr(charge.threshold_delta)}
            return {"id": charge.id, "time": charge.time, **numbers}

        return {
            "charges": list(map(fields, self.charges)),
            "earlier": fields(self.earlier) | {"measurements": self.earlier.measurements},
            "unaccounted": self.unaccounted,
        }

    def merged(self, other: "Account") -> "Account":
        """Return all that either copy of one account knows, with each charge once."""
        earlier = max(self.earlier, other.earlier, key=lambda charge: charge.measurements)
        # Where the copies differ on a charge's time, the earlier is a correction by `redated`.
        both = sorted((*other.charges, *self.charges), key=lambda charge: -charge.time)
        charges = {charge.id: charge for charge in both if charge.time > earlier.time}
        ordered = sorted(charges.values(), key=lambda charge: (charge.time, charge.id))
        return Account(tuple(ordered), earlier, self.unaccounted or other.unaccounted)

    def redated(self, now: int) -> "Account":
        """Return the account with no charge in the future, where a wrong clock may have put one."""
        charges = (
            charge._replace(time=min(charge.time, now + number))
            for number, charge in enumerate(self.charges)
        )
        return replace(self, charges=tuple(charges))

    def charged(self, guarantee: Guarantee | None, now: int, limit: float) -> "Account":
        """Return the account with a release in it. Refuse one that takes a year over `limit`."""
        if guarantee is None:
            return replace(self, unaccounted=True)
        name = hashlib.sha256(f"{guarantee.measurement} {guarantee.mu}".encode()).hexdigest()[:16]
        if any(charge.id == name for charge in self.charges):
            return self
        # Times only rise, even if the clock does not, so that `earlier` has a sharp end.
        time = max(now, (self.earlier, *self.charges)[-1].time + 1)
        new = Charge(name, time, float(guarantee.mu), float(guarantee.threshold_delta))
        if not _fits([*self._since(now - YEAR), new], limit):
            raise self._refusal(new, now, limit)
        charges = (*self.charges, new)
        old, kept = charges[:-MAX_CHARGES], charges[-MAX_CHARGES:]
        return replace(self, charges=kept, earlier=_sum([self.earlier, *old]))

    def room(self, guarantee: Guarantee, now: int, limit: float) -> Room:
        """Say how many more releases with this guarantee fit, and when the next one does."""
        new, recent = (
            Charge("", now, guarantee.mu, guarantee.threshold_delta),
            self._since(now - YEAR),
        )
        count = 0
        while _fits([*recent, *[new] * (count + 1)], limit):
            count += 1
        waits = not count and _fits([new], limit)
        return Room(guarantee.epsilon, count, self._fits_from(new, now, limit) if waits else None)

    def year(self, now: int) -> Total:
        return _total(self._since(now - YEAR), DELTA)

    def lifetime(self) -> Total:
        """Choosing items spends delta for good, so over the years delta grows by whole steps."""
        charges = [self.earlier, *self.charges]
        spent = sum(charge.threshold_delta for charge in charges)
        return _total(charges, DELTA * math.ceil(spent / DELTA + 0.1))

    def _since(self, time: int) -> list[Charge]:
        return [charge for charge in self.charges if charge.time > time]

    def _fits_from(self, new: Charge, now: int, limit: float) -> datetime:
        last = next(
            charge
            for charge in self._since(now - YEAR)
            if _fits([*self._since(charge.time), new], limit)
        )
        return datetime.fromtimestamp(last.time + YEAR + 59, UTC)

    def _refusal(self, new: Charge, now: int, limit: float) -> UserError:
        if not _fits([new], limit):
            return SettingError(
                f"This release alone has epsilon {_total([new], DELTA).epsilon:.3g}, and the site "
                f"allows {limit:g} in any 365 days. Nothing was published.",
                "Build it with a lower {epsilon}, or allow more with {yearly_epsilon}.",
            )
        recent = self._since(now - YEAR)
        day = self._fits_from(new, now, limit)
        wait = f"Nothing was published. It will fit from {day:%Y-%m-%d at %H:%M} UTC."
        total = _total([*recent, new], DELTA).epsilon
        if len(recent) >= MAX_CHARGES or math.isinf(total):
            return UserError(
                f"The site has published {len(recent)} measurements in 365 days, which is all "
                f"that its account or its delta of {DELTA:g} allows. {wait}"
            )
        return SettingError(
            f"This release would take the site to epsilon {total:.3g} within 365 days, from "
            f"{self.year(now).epsilon:.3g}, and it allows {limit:g}. {wait}",
            "Until then you can build with a lower {epsilon}, bring the last release up to date "
            "with `extend`, which is free, or accept weaker privacy with a higher "
            "{yearly_epsilon}. For regular releases, build with {every} week, month or quarter.",
        )


def _sum(charges: Sequence[Charge]) -> Charge:
    return Charge(
        "",
        max((charge.time for charge in charges), default=0),
        math.hypot(*(charge.mu for charge in charges)),
        sum(charge.threshold_delta for charge in charges),
        sum(charge.measurements for charge in charges),
    )


def _total(charges: Sequence[Charge], delta: float) -> Total:
    whole = _sum(charges)
    if not whole.measurements:
        return Total(0.0, delta, 0)
    from quietpick.server.privacy.accounting import epsilon_for  # scipy loads slowly

    return Total(epsilon_for(whole.mu, delta - whole.threshold_delta), delta, whole.measurements)


def _fits(year: Sequence[Charge], limit: float) -> bool:
    return len(year) <= MAX_CHARGES and _total(year, DELTA).epsilon <= limit + _ROUNDING
