import dataclasses
import random

import pytest

import splitbill
from splitbill import Ledger

PEOPLE = ["ann", "bo", "cy", "di", "ed"]


def shares(cents, **weights):
    return Ledger(PEOPLE).add_expense("ann", cents, weights=weights).shares


def test_spare_cents_go_to_the_largest_remainders():
    assert shares(100, ann=1, bo=2, cy=4) == {"ann": 14, "bo": 29, "cy": 57}


def test_ties_go_to_whoever_comes_first_in_the_weights():
    assert shares(101, cy=1, bo=1, ann=1) == {"cy": 34, "bo": 34, "ann": 33}


def test_huge_amounts_stay_exact():
    assert shares(3 * 10**18 + 1, ann=1, bo=2) == {"ann": 10**18, "bo": 2 * 10**18 + 1}


def test_bad_weights_record_nothing():
    trip = Ledger(PEOPLE)
    for weights in [{}, {"ann": 0}, {"ann": 2, "bo": -1}, {"ann": 1.5}, {"ann": True}, {"zed": 1}]:
        with pytest.raises(ValueError):
            trip.add_expense("ann", 100, weights=weights)
    with pytest.raises(ValueError):
        trip.add_expense("ann", 100, among=["ann"], weights={"ann": 1})
    assert trip.expenses == []


def test_a_settled_ledger_needs_no_transfers():
    assert Ledger(PEOPLE).settle_up() == []


def test_a_transfer_is_a_frozen_value():
    trip = Ledger(["ann", "bo"])
    trip.add_expense("ann", 100)
    assert trip.settle_up() == [splitbill.Transfer("bo", "ann", 50)]
    with pytest.raises(dataclasses.FrozenInstanceError):
        trip.settle_up()[0].cents = 1


def test_settling_up_clears_every_balance():
    chance = random.Random(7)
    for _ in range(100):
        trip = Ledger(PEOPLE)
        for _ in range(4):
            trip.add_expense(chance.choice(PEOPLE), chance.randint(1, 9999), among=chance.sample(PEOPLE, 3))
        before = trip.balances()
        transfers = trip.settle_up()
        assert trip.balances() == before
        assert len(transfers) < sum(balance != 0 for balance in before.values())
        assert not {each.sender for each in transfers} & {each.receiver for each in transfers}
        for each in transfers:
            trip.record_transfer(each.sender, each.receiver, each.cents)
        assert set(trip.balances().values()) == {0}
        assert len(trip.expenses) == 4


def test_a_senseless_transfer_changes_nothing():
    trip = Ledger(PEOPLE)
    for transfer in [("ann", "ann", 5), ("ann", "zed", 5), ("zed", "ann", 5), ("ann", "bo", 0), ("ann", "bo", 1.5)]:
        with pytest.raises(ValueError):
            trip.record_transfer(*transfer)
    assert set(trip.balances().values()) == {0}
