"""Whatever is typed, a reader gives a usable value or a refusal in words."""

import math
from contextlib import suppress

from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine import ScenarioError, dump_scenario, load_scenario, parse_scenario, with_settings
from engine.notation.durations import parse_duration
from engine.notation.quantities import parse_quantity
from engine.scenario.editing.paths import parse_assignment

SCENARIO = load_scenario("gpu-preemption")
NUMBER_PARTS = [*"0159.-+e_, ", "1e999", "nan", "inf", "Gi", "m", "ms", "h", "d", "s", "٣", "²", "9" * 40]
PATH_PARTS = [*".[]=0", "-1", "pools", "[gpu]", "jobs", "[0]", ".max", ".count", "scheduler.queues", "[root.a]", ".gpu"]


def typed(parts):
    return st.lists(st.sampled_from(parts), max_size=6).map("".join) | st.text(max_size=12)


VALUES = typed(NUMBER_PARTS) | st.floats() | st.integers() | st.booleans() | st.none()
many = settings(max_examples=max(settings().max_examples, 400))


@many
@given(VALUES, st.sampled_from(["cpu", "memory", "gpu"]))
def test_an_amount_is_finite_and_not_negative_or_is_refused(value, resource):
    with suppress(ValueError):
        assert 0 <= parse_quantity(value, resource) < math.inf


@many
@given(VALUES)
def test_a_duration_is_finite_and_not_negative_or_is_refused(value):
    with suppress(ValueError):
        assert 0 <= parse_duration(value) < math.inf


@many
@given(typed(PATH_PARTS), typed(NUMBER_PARTS))
@example("<name>", "1")
def test_an_assignment_gives_a_scenario_that_can_be_saved_or_is_refused(path, value):
    try:
        changed = with_settings(SCENARIO, dict([parse_assignment(f"{path}={value}")]))
    except ScenarioError:
        return
    assert parse_scenario(dump_scenario(changed)) == changed
