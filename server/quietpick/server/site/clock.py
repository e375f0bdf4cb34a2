"""Noticing a wrong clock, which would sign an expired site or put false dates in the account."""

from datetime import UTC, datetime

from quietpick.shared.errors import SettingError, UserError

_DAY = 86400
_EARLIEST = 1_735_689_600  # 1 January 2025, which is before quietpick's first release
_LONGEST_PAUSE = 5 * 365 * _DAY


def check_clock(now: int, last_signed: int, built: int, force: bool) -> None:
    """Hold `now` against when the keys last signed and when the release was built, or 0 for never.

    Either of those may be the wrong one, so `force` takes the clock as right.
    """
    said = f"This machine's clock says {_date(now)}"
    if now < _EARLIEST:
        raise UserError(f"{said}, which cannot be right. Nothing was signed. Set the clock first.")
    latest = max(last_signed, built)
    if force or latest < _EARLIEST or latest - _DAY <= now <= latest + _LONGEST_PAUSE:
        return
    event = "these keys last signed" if latest == last_signed else "the release was built"
    raise SettingError(
        f"{said}, but {event} on {_date(latest)}. Nothing was signed.",
        "If the clock is wrong, set it. If it is right, add {force}; any charge to the privacy "
        "account that is dated in the future then counts from today.",
    )


def _date(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d}"
