"""Amounts of money, held as whole cents."""

from __future__ import annotations

import re

_AMOUNT = re.compile(r"(-?)([0-9]+)(?:\.([0-9]{1,2}))?")


def parse_cents(text: str) -> int:
    """Turn "12.5" into 1250."""
    match = _AMOUNT.fullmatch(text.strip())
    if not match:
        raise ValueError(f"not an amount: {text!r}")
    sign, units, fraction = match.groups("")
    return int(sign + units + fraction.ljust(2, "0"))


def format_cents(cents: int) -> str:
    """Turn 1250 into "12.50"."""
    units, fraction = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{units}.{fraction:02d}"


def split_evenly(cents: int, parts: int) -> list[int]:
    """Split an amount into parts that add up to it. The first parts take the spare cents."""
    if parts < 1:
        raise ValueError("there must be at least one part")
    share, spare = divmod(cents, parts)
    return [share + (index < spare) for index in range(parts)]
