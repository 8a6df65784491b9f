import pytest

from splitbill import Ledger


def test_balances_follow_who_paid_and_who_shared():
    trip = Ledger(["ann", "bo", "cy"])
    trip.add_expense("ann", 10000)
    trip.add_expense("bo", 900, among=["bo", "cy"])
    assert trip.balances() == {"ann": 6666, "bo": -2883, "cy": -3783}


def test_an_unknown_person_is_refused_and_nothing_is_recorded():
    trip = Ledger(["ann"])
    with pytest.raises(ValueError, match="zed"):
        trip.add_expense("ann", 100, among=["zed"])
    assert trip.expenses == []


@pytest.mark.parametrize("cents", [0, -5, 1.5])
def test_an_expense_is_positive_whole_cents(cents):
    with pytest.raises(ValueError):
        Ledger(["ann"]).add_expense("ann", cents)
