"""What holds for any Karpenter scenario, with pools that choose from the catalogue."""

from collections import Counter

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from engine import run as running
from engine import simulate
from engine.analysis.feed import feed
from engine.notation.errors import ScenarioError
from engine.scenario.checks.validation import from_data, to_data
from engine.simulation.events import NodeDraining, NodeLaunched, NodeRemoved
from engine.systems.karpenter.policy.autoscaler import Karpenter
from tests.strategies import rarely, scenarios
from tests.support import run_checked

FAMILY = "karpenter.k8s.aws/instance-family"
FEW_FAMILIES = {"key": FAMILY, "values": ["m5", "c5", "r5", "m6g", "g5", "p4d"]}
REQUIREMENTS = [
    [],
    [{"key": "karpenter.sh/capacity-type", "values": ["on-demand"]}],
    [{"key": FAMILY, "values": ["m5", "c5", "g5"]}],
    [{"key": "karpenter.k8s.aws/instance-cpu", "operator": "Lte", "values": [8]}],
    [{"key": FAMILY, "operator": "Exists", "min_values": 3}],
]
BUDGETS = [
    None,
    [],
    [{"nodes": "50%"}, {"nodes": "0", "reasons": ["Empty"], "schedule": "*/3 * * * *", "duration": "1m"}],
    [{"nodes": "0", "schedule": "@hourly", "duration": "4m"}],
    [{"nodes": "0", "schedule": "@daily", "duration": "24h"}],
]
INCIDENTS = [
    {"do": "interrupt", "node": "p-3"},
    {"do": "no_capacity", "pool": "p", "lasts": 100, "spot_only": True},
    {"do": "no_capacity", "pool": "p", "lasts": 30},
    {"do": "never_join", "pool": "p"},
    {"do": "stop_autoscaler", "lasts": 47},
    {"do": "restart_scheduler", "lasts": 25},
]
FAULTS = [
    {"demand_lag": 15},
    {"extra_overhead": {"cpu": 1}},
    {"missing_overhead": {"cpu": 1}},
    {"spot_lifetime": 200},
    {"no_capacity_chance": 0.3, "boot_time_spread": 0.5},
    {"show_over_quota": True},
]


@st.composite
def karpenter_scenarios(draw, *, calm):
    """A `calm` one has no faults and no duration."""
    data = to_data(draw(scenarios(draw(st.sampled_from(["yunikorn", "ray"])), "karpenter", duration=1200)))
    for pool in data["pools"]:
        if draw(st.integers(0, 3)) < 3:
            pool |= {
                "resources": {},
                "price_per_hour": 0,
                "requirements": [FEW_FAMILIES, *draw(st.sampled_from(REQUIREMENTS))],
            }
        pool |= {
            "max": draw(st.sampled_from([None, pool["max"]])),
            "limits": draw(rarely(st.just({"cpu": 40}))),
            "weight": draw(rarely(st.just(5))),
            "boot_time": draw(rarely(st.sampled_from([0.5, 660, 1000]), pool.get("boot_time"))),
            "budgets": draw(st.sampled_from(BUDGETS)),
            "consolidation_policy": draw(rarely(st.sampled_from(["WhenEmpty", "Balanced"]))),
            "consolidate_after": draw(rarely(st.sampled_from([12.5, 60, "never"]))),
            "expire_after": None if calm else draw(rarely(st.just(250))),
            "termination_grace_period": draw(rarely(st.sampled_from([0, 30]))),
        }
    for job in data["jobs"]:
        job["do_not_disrupt"] = draw(rarely(st.sampled_from([False, 100, True])))
        job["max_unavailable"] = draw(rarely(st.sampled_from([1, 2, 0])))
        job["driver"] = draw(rarely(st.booleans()))
    data["autoscaler"] |= {
        "spot_to_spot": draw(st.booleans()),
        "interruption_queue": draw(st.booleans()),
        "batch_idle": draw(rarely(st.sampled_from([0.2, 4, 15]))),
        "batch_max": draw(rarely(st.sampled_from([2, 30]))),
    }
    if calm:
        data["duration"] = None
    else:
        incidents = draw(st.lists(st.tuples(st.integers(0, 150), st.sampled_from(INCIDENTS)), max_size=3))
        data["actions"] = [*data.get("actions", []), *({"at": at, **incident} for at, incident in incidents)]
        data["faults"] = draw(rarely(st.sampled_from(FAULTS)))
    try:
        return from_data(data)
    except ScenarioError:
        return assume(False)


ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
POD_RULES = [
    {},
    {"topology_spread": [{}]},
    {"topology_spread": [{"topology_key": HOST, "max_skew": 2, "when_unsatisfiable": "ScheduleAnyway"}]},
    {"topology_spread": [{"topology_key": "tier", "selector": "app=a"}]},
    {"pod_anti_affinity": [{"topology_key": HOST, "selector": "app=a"}]},
    {"pod_anti_affinity": [{"topology_key": ZONE}]},
    {"pod_anti_affinity": [{"topology_key": ZONE, "selector": "app=b", "weight": 5}]},
    {"pod_affinity": [{"topology_key": ZONE, "selector": "app=a"}]},
    {"pod_affinity": [{"topology_key": HOST, "selector": "app=b", "weight": 5}]},
    {"host_ports": ["80"]},
    {"label_selector": {ZONE: "us-east-1b"}},
    {"node_affinity": [{"selector": "tier=gold"}, {"selector": "!tier"}, {"selector": f"{FAMILY}=c5", "weight": 1}]},
    {"controller": "DaemonSet", "runtime": "forever", "resources": {"cpu": 0.2}, "label_selector": {FAMILY: "m5"}},
]
POOL_RULES = [
    {},
    {"zones": ["us-east-1a"]},
    {"taints": ["reserved:PreferNoSchedule"], "weight": 5},
    {"requirements": [{"key": FAMILY, "values": ["m5"]}, {"key": "tier", "values": ["gold", "silver"]}]},
    {"limits": {"cpu": 8}, "consolidate_after": 40, "budgets": []},
]


@st.composite
def scenarios_with_rules(draw):
    pools = [
        {"name": f"p{at}", "boot_time": 20, "requirements": [{"key": FAMILY, "values": ["m5", "c5"]}]} | rules
        for at, rules in enumerate(draw(st.lists(st.sampled_from(POOL_RULES), min_size=1, max_size=2)))
    ]
    jobs = []
    for at, rules in enumerate(draw(st.lists(st.sampled_from(POD_RULES), min_size=1, max_size=4))):
        job = {"name": f"j{at}", "count": draw(st.integers(1, 5)), "at": draw(st.sampled_from([0, 50]))}
        job |= {"resources": {"cpu": draw(st.sampled_from([0.5, 1.5]))}, "labels": {"app": draw(st.sampled_from("ab"))}}
        jobs.append(
            job | draw(st.sampled_from([{"controller": "Deployment", "runtime": "forever"}, {"runtime": 70}])) | rules
        )
    scheduler = {"kind": draw(st.sampled_from(["kube-scheduler", "yunikorn"]))}
    return from_data(
        {"scheduler": scheduler, "autoscaler": {"kind": "karpenter"}, "pools": pools, "jobs": jobs, "duration": 500}
    )


class Sleepless(Karpenter):
    def next_wake(self, now):
        return now + 1


@given(karpenter_scenarios(calm=False) | scenarios_with_rules())
def test_skipping_passes_gives_the_log_of_making_every_one(scenario):
    skipping = simulate(scenario)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("engine.systems.karpenter.policy.autoscaler.Karpenter", Sleepless)
        assert simulate(scenario).events == skipping.events


@given(karpenter_scenarios(calm=False) | scenarios_with_rules())
def test_the_invariants_hold_and_every_event_has_words(scenario):
    assert all(entry.text for entry in feed(run_checked(scenario)))


@given(
    karpenter_scenarios(calm=True) | scenarios_with_rules().map(lambda each: each.model_copy(update={"duration": None}))
)
def test_with_no_faults_and_no_new_work_a_run_settles(scenario):
    # Queues can preempt each other for ever, whatever the autoscaler does.
    jobs = tuple(job.model_copy(update={"can_preempt": False}) for job in scenario.jobs)
    simulation = running.build(scenario.model_copy(update={"jobs": jobs}))
    while simulation.step():
        assert simulation.now < 3 * 86_400_000
        assert len(simulation.events) < 20_000


@given(karpenter_scenarios(calm=True))
def test_a_launch_never_takes_the_nodes_that_stay_past_a_limit(scenario):
    pools = tuple(pool.model_copy(update={"min": 0, "initial": 0}) for pool in scenario.pools)
    scenario = scenario.model_copy(update={"pools": pools, "actions": (), "duration": 600})
    staying = {}
    for event in simulate(scenario).events:
        if isinstance(event, NodeDraining | NodeRemoved):
            staying.pop(event.node, None)
        elif isinstance(event, NodeLaunched):
            staying[event.node] = event
            pool = next(pool for pool in pools if pool.name == event.pool)
            used = sum(
                (Counter(each.machine.size, nodes=1) for each in staying.values() if each.pool == pool.name), Counter()
            )
            assert used["cpu"] <= pool.limits.get("cpu", used["cpu"])
            assert used["nodes"] <= (pool.max or used["nodes"])
