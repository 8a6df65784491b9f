import pytest

from splitbill import format_cents, parse_cents, split_evenly


@pytest.mark.parametrize("text, cents", [("12", 1200), ("12.5", 1250), ("-0.07", -7)])
def test_amounts_are_read_as_cents(text, cents):
    assert parse_cents(text) == cents


def test_a_fraction_of_a_cent_is_refused():
    with pytest.raises(ValueError):
        parse_cents("1.005")


def test_a_small_debt_keeps_its_sign():
    assert format_cents(-7) == "-0.07"


def test_the_first_parts_take_the_spare_cents():
    assert split_evenly(101, 3) == [34, 34, 33]
