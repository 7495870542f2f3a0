import pytest

from engine import ScenarioError, dump_scenario, load_scenario, parse_scenario, simulate
from engine.analysis.acting import act, nodes_up, queues_at
from tests.support import run_checked

NOON = 12 * 3_600_000


@pytest.fixture(scope="module")
def day():
    return simulate(load_scenario("three-teams"))


def until(run, time):
    return [event for event in run.events if event.time <= time]


@pytest.mark.parametrize(
    ("section", "entry"),
    [
        ("jobs", {"name": "extra", "queue": "root.serving", "count": 9, "resources": {"gpu": 1, "fpga": 0}}),
        ("actions", {"do": "scale", "pool": "large", "to": 0}),
        ("actions", {"do": "fail_node", "node": "large-1"}),
        ("actions", {"do": "set_queue", "queue": "root.research", "guaranteed": {}, "max": {"gpu": 2}}),
    ],
)
def test_an_act_leaves_the_past_as_it_was_and_happens_one_tick_later(day, section, entry):
    scenario = act(day, NOON, section, entry)
    after = simulate(scenario)
    assert until(after, NOON) == until(day, NOON)
    assert len(until(after, NOON + 1)) > len(until(day, NOON + 1))
    assert parse_scenario(dump_scenario(scenario)) == scenario


@pytest.mark.parametrize(("duration", "longer"), [("duration: 20m", 1500), ("duration: 0s", 60), ("", None)])
def test_an_act_at_the_very_end_still_happens(duration, longer):
    run = run_checked(f"{duration}\npools: [{{name: a, resources: {{cpu: 1}}, initial: 2}}]")
    after = simulate(act(run, run.end, "actions", {"do": "fail_node", "node": "a-1"}))
    assert after.scenario.duration == longer
    assert nodes_up(after, run.end) == ["a-1", "a-2"]
    assert nodes_up(after, run.end + 1) == ["a-2"]


def test_a_run_that_was_cut_off_cannot_be_acted_on_at_its_end():
    run = run_checked("jobs: [{name: j}]")
    run.stopped_early = True
    with pytest.raises(ScenarioError, match="event limit"):
        act(run, run.end, "actions", {"do": "cancel", "job": "j"})


def test_an_act_that_breaks_a_rule_is_refused(day):
    with pytest.raises(ScenarioError, match="above the max of pool large"):
        act(day, NOON, "actions", {"do": "scale", "pool": "large", "to": 999})


def test_a_queue_has_the_limits_of_earlier_acts(day):
    after = simulate(act(day, NOON, "actions", {"do": "set_queue", "queue": "root.research", "max": {"gpu": 70}}))
    assert queues_at(after, NOON) == day.scenario.queue_tree()
    assert queues_at(after, NOON + 1)["root.research"].max == {"gpu": 70}
