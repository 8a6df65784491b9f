"""Shared expenses, exact to the cent."""

from .ledger import Expense, Ledger
from .money import format_cents, parse_cents, split_evenly

__all__ = ["Expense", "Ledger", "format_cents", "parse_cents", "split_evenly"]
