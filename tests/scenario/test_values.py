import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import ScenarioError, parse_scenario
from engine.notation.durations import format_clock, format_duration, parse_duration
from engine.notation.quantities import format_quantity, parse_quantity, units
from engine.notation.selectors import matches


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        *[(90, 90), ("90", 90), ("90s", 90), ("1h30m", 5400), ("1.5h", 5400), ("2d", 172_800), ("50ms", 0.05)],
        *[("1h 30m", 5400), ("5M", 300), ("5 min", 300), ("2 hours", 7200), (" 0 ", 0)],
    ],
)
def test_durations_are_read_as_people_write_them(written, seconds):
    assert parse_duration(written) == seconds


@pytest.mark.parametrize("written", ["", "soon", "-5s", -1, "1:30", "1,5h", "1h30", "5w", True, math.nan, math.inf, []])
def test_what_is_not_clearly_a_duration_is_refused(written):
    with pytest.raises(ValueError, match="Use "):
        parse_duration(written)


@pytest.mark.parametrize("text", ["0s", "0.05s", "2h", "1h05m", "10m06s", "1m00.5s", "9h00m20s", "1d00h30m"])
def test_a_duration_is_padded_like_the_clock_and_ends_at_its_last_figure(text):
    assert format_duration(parse_duration(text)) == text


@given(st.integers(0, 10**11))
def test_a_written_duration_reads_back_exactly(milliseconds):
    assert parse_duration(format_duration(milliseconds / 1000)) == milliseconds / 1000


@pytest.mark.parametrize(
    ("seconds", "shown"), [(0, "0s"), (2.5, "2.5s"), (45, "45s"), (150, "2m30s"), (3900, "1h05m"), (273_600, "3d04h")]
)
def test_times_are_shown_in_their_two_largest_units(seconds, shown):
    assert format_clock(seconds) == shown


@pytest.mark.parametrize(
    ("written", "resource", "amount"),
    [
        *[("500m", "cpu", 0.5), (0.25, "gpu", 0.25), ("2", "cpu", 2), ("1e3", "cpu", 1000), ("1k", "licence", 1000)],
        *[("4Gi", "memory", 2**32), ("4G", "memory", 4 * 10**9), ("1.5Mi", "memory", 1_572_864)],
        *[("4 GiB", "memory", 2**32), ("4gi", "memory", 2**32), ("512MB", "memory", 512 * 10**6)],
    ],
)
def test_quantities_follow_kubernetes(written, resource, amount):
    assert parse_quantity(written, resource) == amount


@pytest.mark.parametrize("written", ["lots", "-1", -1, "1,5", "4g", "500m", True, None, math.nan, math.inf, 10**30])
def test_what_is_not_clearly_an_amount_of_memory_is_refused(written):
    with pytest.raises(ValueError, match=r"Use |Write "):
        parse_quantity(written, "memory")


@given(st.integers(0, 2**60))
def test_written_memory_reads_back_exactly(size):
    assert parse_quantity(format_quantity(size, "memory"), "memory") == size


def test_three_thirds_fit_one_whole():
    assert 3 * units(1 / 3) <= units(1)
    assert 3 * units(2 / 3) <= units(2)


@pytest.mark.parametrize(
    ("condition", "accepted"),
    [("a", ["a"]), ("!a", ["b", None]), ("in(a, b)", ["a", "b"]), ("!in(a,b)", [None])],
)
def test_a_missing_label_satisfies_only_a_negation(condition, accepted):
    zones = [zone for zone in ("a", "b", None) if matches({"zone": condition}, {"zone": zone} if zone else {})]
    assert zones == accepted


def test_a_fractional_bound_is_named_as_it_is():
    with pytest.raises(ScenarioError, match=r"1 is too large. Use 0\.\d+ or less"):
        parse_scenario("faults: {never_join_chance: 1}")
