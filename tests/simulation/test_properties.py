"""What holds for any scenario, under every pairing of scheduler and autoscaler."""

import os
import subprocess
import sys
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import dump_scenario, parse_scenario, preset_names, simulate, with_settings
from engine.run import build
from engine.scenario.checks.validation import to_data
from engine.scenario.model.cluster import AutoscalerKind
from engine.scenario.model.queues import SchedulerKind
from engine.simulation.events import AskPlaced, AskPreempted, NodeLaunched, NodeRemoved, NodeReserved
from tests.strategies import actions, scenarios
from tests.support import events_of, in_words, run_checked

every_pairing = pytest.mark.parametrize(
    "pairing",
    [(scheduler, autoscaler) for scheduler in get_args(SchedulerKind) for autoscaler in get_args(AutoscalerKind)],
    ids="+".join,
)
any_pairing = st.tuples(st.sampled_from(get_args(SchedulerKind)), st.sampled_from(get_args(AutoscalerKind)))
any_scenario = any_pairing.flatmap(lambda pairing: scenarios(*pairing))


@every_pairing
@given(data=st.data())
def test_the_invariants_hold_after_every_event_and_every_decision_has_a_cause(pairing, data):
    run = run_checked(data.draw(scenarios(*pairing)))
    for event in events_of(run, NodeLaunched | NodeRemoved | AskPlaced | NodeReserved | AskPreempted):
        assert in_words(run, event.cause)


@given(any_scenario)
def test_stepping_running_and_replaying_from_the_saved_file_give_one_log(scenario):
    stepped, seen = build(scenario), []
    while stepped.step():
        seen += stepped.events[len(seen) :]
    assert seen == simulate(scenario).events == simulate(parse_scenario(dump_scenario(scenario))).events


@given(any_scenario, st.integers(0, 149))
def test_a_shorter_run_is_the_start_of_a_longer_one(scenario, end):
    whole, part = simulate(scenario), simulate(with_settings(scenario, {"duration": end}))
    assert part.events == [event for event in whole.events if event.time <= end * 1000]
    assert part.snapshot() == whole.snapshot(end)


@given(any_scenario, actions().filter(lambda action: action["do"] != "set_queue"))
def test_acting_in_mid_run_leaves_the_past_as_it_was(scenario, action):
    data = to_data(scenario)
    job = {"name": "newcomer", "at": action["at"], "queue": "root.a", "resources": {"licence": 1}}
    changed = with_settings(scenario, {"actions": [*data.get("actions", []), action], "jobs": [*data["jobs"], job]})
    before, after = ([e for e in simulate(each).events if e.time < action["at"] * 1000] for each in (scenario, changed))
    assert before == after


@pytest.mark.parametrize("preset", preset_names())
def test_a_run_does_not_hang_on_the_order_of_hashes(preset):
    command = [sys.executable, "-m", "engine", "run", preset, "--events", "--json"]
    outputs = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"}
    assert len(outputs) == 1
