"""What the suite checks for every scheduler and autoscaler holds with Kueue in front of them too."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import simulate
from engine.analysis.feed import feed
from engine.scenario.checks.validation import from_data, to_data
from engine.scenario.editing.switching import switched
from tests import strategies
from tests.analysis import test_figures, test_findings
from tests.scenario import test_share_links
from tests.simulation import test_properties
from tests.simulation.test_fault_properties import FAULTS, INCIDENTS
from tests.support import run_checked
from tests.systems.kueue.strategies import scenarios

few = settings(max_examples=settings().max_examples // 6)
any_scenario = st.sampled_from(["none", "karpenter", "cluster-autoscaler"]).flatmap(scenarios)
PROPERTIES = [
    test_properties.test_stepping_running_and_replaying_from_the_saved_file_give_one_log,
    test_figures.test_the_figures_hold_the_summary_and_their_parts_add_up,
    test_findings.test_every_finding_has_a_moment_in_the_run_and_what_never_fits_is_pending_then,
    test_share_links.test_any_scenario_comes_back_the_same,
]


@few
@given(any_scenario)
def test_files_links_figures_and_findings_keep_their_promises(scenario):
    for each in PROPERTIES:
        each.hypothesis.inner_test(scenario)


@few
@given(any_scenario, FAULTS, st.lists(st.tuples(st.sampled_from(INCIDENTS), st.integers(0, 60)), max_size=3))
def test_the_invariants_hold_whatever_goes_wrong_and_the_feed_can_tell_it(scenario, faults, incidents):
    data = to_data(scenario) | {"faults": faults}
    data["actions"] = [*data.get("actions", ()), *(each | {"at": at} for each, at in incidents)]
    data["pools"][0]["spot"] = True
    run = run_checked(from_data(data))
    assert not run.stopped_early
    assert all(entry.text for entry in feed(run))


@pytest.mark.parametrize("choice", [("scheduler.kind", "yunikorn"), ("admission.kind", "kueue")], ids="=".join)
@few
@given(data=st.data())
def test_any_scenario_switches_to_the_other_system_runs_there_and_comes_back_the_same(choice, data):
    scenario = data.draw(strategies.scenarios() if "kueue" in choice else any_scenario)
    away = switched(scenario, *choice)
    assert not simulate(away.scenario).stopped_early
    assert switched(away.scenario, "admission.kind", scenario.admission.kind).scenario == scenario
