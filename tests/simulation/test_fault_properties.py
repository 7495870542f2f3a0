"""What holds for any scenario when things go wrong, and when nothing does."""

from hypothesis import given
from hypothesis import strategies as st

from engine import simulate
from engine.analysis.feed import feed
from engine.scenario.checks.validation import from_data, to_data
from tests.simulation.test_properties import any_scenario, every_pairing
from tests.strategies import RARELY_TRUE, rarely, scenarios
from tests.support import run_checked

RATES = {
    "boot_time_spread": st.just(0.5),
    "no_capacity_chance": st.just(0.4),
    "never_join_chance": st.just(0.3),
    "spot_lifetime": st.just(20),
    "demand_lag": st.sampled_from([3, 20]),
    "extra_overhead": st.just({"cpu": 1}),
    "missing_overhead": st.just({"gpu": 1}),
    "show_over_quota": st.just(True),
    "ignore_pending_groups": st.just(True),
}
INCIDENTS = [
    {"do": "interrupt", "node": "p-1"},
    {"do": "no_capacity", "pool": "p", "lasts": 40},
    {"do": "never_join", "pool": "p"},
    {"do": "stop_autoscaler", "lasts": 30},
    {"do": "stop_autoscaler"},
    {"do": "restart_scheduler"},
    {"do": "restart_scheduler", "lasts": 12},
]
NESTED = st.fixed_dictionaries(
    {"count": st.integers(0, 2), "runtime": st.sampled_from([10, 0, "forever"]), "wait": st.booleans()}
)
FAULTS = st.fixed_dictionaries({}, optional=RATES)
JOB_TROUBLES = {
    "driver": RARELY_TRUE,
    "stops_as_a_whole": RARELY_TRUE,
    "checkpoint_every": rarely(st.just(4)),
    "gang_members": rarely(st.integers(0, 3)),
    "counts_as_pod": st.booleans(),
    "children": rarely(NESTED),
    "keeps_result": RARELY_TRUE,
    "max_unavailable": rarely(st.integers(0, 1)),
}


@st.composite
def troubled(draw, scenario):
    data = to_data(scenario)
    data["faults"] = draw(FAULTS)
    incidents = draw(st.lists(st.sampled_from(INCIDENTS), max_size=3))
    data["actions"] = data.get("actions", []) + [each | {"at": draw(st.integers(0, 60))} for each in incidents]
    bugs = draw(st.lists(st.sampled_from(["YUNIKORN-2270", "YUNIKORN-2950"]), unique=True))
    data["scheduler"] |= {"bugs": bugs, "race_chance": 0.5}
    data["pools"][0]["spot"] = True
    for job in data["jobs"]:
        job |= {field: draw(strategy) for field, strategy in JOB_TROUBLES.items()}
    return from_data(data)


@every_pairing
@given(data=st.data())
def test_the_invariants_hold_whatever_goes_wrong_and_the_feed_can_tell_it(pairing, data):
    run = run_checked(data.draw(scenarios(*pairing).flatmap(troubled)))
    assert not run.stopped_early
    assert all(entry.text for entry in feed(run))


@given(any_scenario.flatmap(troubled))
def test_faults_replay_alike(scenario):
    assert simulate(scenario).events == simulate(scenario).events


@every_pairing
@given(data=st.data())
def test_with_no_faults_and_no_new_work_a_run_settles(pairing, data):
    scenario = data.draw(scenarios(*pairing, duration=None))
    run = simulate(scenario)
    assert not run.stopped_early
    later = simulate(scenario, run.duration + 7200)
    assert later.snapshot()["jobs"] == run.snapshot()["jobs"]
    assert later.snapshot()["pools"] == run.snapshot()["pools"]
