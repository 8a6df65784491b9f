"""Who paid for what, and where that leaves everyone."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from .money import split_evenly


@dataclass(frozen=True)
class Expense:
    payer: str
    cents: int
    shares: dict[str, int]
    """What each person owes for it, in cents. Adds up to `cents`."""


class Ledger:
    def __init__(self, people: Iterable[str]) -> None:
        self.people = list(people)
        if len(set(self.people)) != len(self.people):
            raise ValueError("names must be unique")
        self.expenses: list[Expense] = []

    def add_expense(self, payer: str, cents: int, among: Iterable[str] | None = None) -> Expense:
        """Record a payment, shared evenly by `among`, or by everyone."""
        if isinstance(cents, bool) or not isinstance(cents, int) or cents <= 0:
            raise ValueError("an expense is a positive whole number of cents")
        sharers = self.people if among is None else list(dict.fromkeys(among))
        self._require_known([payer, *sharers])
        expense = Expense(payer, cents, dict(zip(sharers, split_evenly(cents, len(sharers)))))
        self.expenses.append(expense)
        return expense

    def balances(self) -> dict[str, int]:
        """Cents per person: positive if they are owed, negative if they owe."""
        balances = dict.fromkeys(self.people, 0)
        for expense in self.expenses:
            balances[expense.payer] += expense.cents
            for person, share in expense.shares.items():
                balances[person] -= share
        return balances

    def _require_known(self, names: Iterable[str]) -> None:
        known = set(self.people)
        for name in names:
            if name not in known:
                raise ValueError(f"unknown person: {name!r}")
