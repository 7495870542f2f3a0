"""What must hold for any scenario, and the fast paths against the plain rules."""

from collections import Counter

import yaml
from hypothesis import given
from hypothesis import strategies as st

from engine.kubernetes.placement_rules import NodeInfo
from engine.kubernetes.pod_rules import NO_RULES
from engine.kubernetes.pods import Pod
from engine.run import build
from engine.scenario.storing.files import parse_scenario
from engine.simulation.cluster import Cluster
from engine.simulation.events import NodeLaunched, NodeRemoved
from engine.simulation.simulation import Simulation
from engine.simulation.vectors import fits, minus
from engine.systems.cluster_autoscaler.policy.autoscaler import ClusterAutoscaler
from engine.systems.cluster_autoscaler.policy.estimator import estimate
from engine.systems.cluster_autoscaler.policy.removal_simulator import RemovalSimulator
from engine.systems.cluster_autoscaler.policy.templates import Templates
from engine.systems.ray.policy.scheduler.scheduler import RayScheduler
from engine.systems.yunikorn.policy import yunikorn
from tests.support import in_words, run_checked

EXPANDERS = ["least-waste", "random", "most-pods", "least-nodes", "priority", "price"]


def one_of(*values):
    return st.sampled_from(values)


POOL = st.fixed_dictionaries(
    {
        "resources": one_of({"cpu": 4}, {"cpu": 10, "memory": 16}, {"cpu": 8, "memory": 8, "gpu": 4}),
        "min": st.integers(0, 2),
        "max": one_of(4, 7, None),
        "initial": st.integers(0, 4),
        "boot_time": one_of(0, 25, 60, 200),
        "priority": st.integers(0, 1),
        "price_per_hour": st.integers(0, 3),
    }
)
JOB = st.fixed_dictionaries(
    {
        "at": st.integers(0, 600),
        "count": st.integers(1, 8),
        "resources": one_of({"cpu": 1}, {"cpu": 3}, {"cpu": 2, "memory": 5}, {"cpu": 1, "gpu": 1}),
        "runtime": one_of(7, 95, 400, "forever"),
        "priority": one_of(0, 0, 5, -20),
        "grace_period": one_of(0, 45),
        "safe_to_evict": one_of(True, True, False),
        "gang": one_of(False, False, True),
        "repeat": one_of(None, None, {"every": 30, "times": 3}),
        "placement_group": one_of(None, None, "PACK", "STRICT_PACK", "STRICT_SPREAD"),
    }
)
AUTOSCALER = st.fixed_dictionaries(
    {
        "kind": st.just("cluster-autoscaler"),
        "expander": st.lists(one_of(*EXPANDERS), min_size=1, max_size=2, unique=True),
        "max_workers": one_of(None, 12),
        "scale_down_unneeded_time": one_of(0, 45, 120),
        "scale_down_delay_after_add": one_of(0, 75),
        "scale_down_delay_after_delete": one_of(0, 35),
        "scale_down_utilization_threshold": one_of(0.5, 0.8),
        "max_scale_down_parallelism": one_of(2, 10),
        "max_drain_parallelism": one_of(1, 3),
        "max_nodes_per_scaleup": one_of(2, 1000),
        "max_node_provision_time": one_of(900, 115),
        "enforce_node_group_min_size": st.booleans(),
    }
)
ACTION = st.one_of(
    st.fixed_dictionaries({"do": st.just("scale"), "pool": st.just("p0"), "to": st.integers(0, 4)}),
    st.fixed_dictionaries({"do": st.just("fail_node"), "node": one_of("p0-1", "p0-3")}),
    st.just({"do": "cancel", "job": "j0"}),
)


@st.composite
def scenarios(draw, duration, schedulers=("yunikorn", "ray")):
    def named(prefix, entries):
        return [{"name": f"{prefix}{index}", **entry} for index, entry in enumerate(entries)]

    scenario = {
        "duration": duration,
        "pools": named("p", draw(st.lists(POOL, min_size=1, max_size=3))),
        "autoscaler": draw(AUTOSCALER),
        "scheduler": {"kind": draw(one_of(*schedulers))},
        "jobs": named("j", draw(st.lists(JOB, min_size=1, max_size=6))),
        "actions": [{"at": draw(st.integers(0, 900)), **action} for action in draw(st.lists(ACTION, max_size=2))],
    }
    return parse_scenario(yaml.safe_dump(scenario))


class NeverSleeps(ClusterAutoscaler):
    def next_wake(self, now):
        return now + 1


def log_until(end, scenario, autoscaler):
    cluster = Cluster(scenario)
    scheduler = yunikorn if scenario.scheduler_kind == "yunikorn" else RayScheduler
    simulation = Simulation(cluster, scheduler(cluster), autoscaler(cluster))
    while simulation.now <= end and simulation.step():
        pass
    return [event for event in simulation.events if event.time <= end]


@given(one_of("1h", None).flatmap(scenarios))
def test_skipping_passes_gives_the_same_log_as_running_every_one(scenario):
    hour = 3_600_000
    assert log_until(hour, scenario, ClusterAutoscaler) == log_until(hour, scenario, NeverSleeps)


@given(scenarios(None, schedulers=["yunikorn"]))
def test_a_run_under_yunikorn_settles(scenario):
    simulation = build(scenario)
    simulation.event_limit = 10_000
    simulation.run()
    assert not simulation.at_event_limit


@given(scenarios("1h"))
def test_no_launch_passes_a_max_and_every_cause_has_words(scenario):
    result = run_checked(scenario)
    pools, sizes = {pool.name: pool for pool in scenario.pools}, Counter()
    for event in result.events:
        if isinstance(event, NodeLaunched | NodeRemoved):
            sizes[event.pool] += 1 if isinstance(event, NodeLaunched) else -1
        cause = getattr(event, "cause", None)
        if not type(cause).__module__.startswith("engine.systems.cluster_autoscaler"):
            continue
        assert in_words(result, cause)
        if isinstance(event, NodeLaunched):
            assert sizes[event.pool] <= (pools[event.pool].max or sizes[event.pool])
            assert sizes.total() <= (scenario.autoscaler.max_workers or sizes.total())


CLUSTER = Cluster(parse_scenario("pools: [{name: a, resources: {cpu: 10, memory: 1000}}]"))
THE_POOL = CLUSTER.pools["a"]
# Memory in steps of 101 keeps any two sizes from tying.
SIZES = st.tuples(st.integers(1, 7), st.integers(0, 6)).map(lambda size: {"cpu": size[0], "memory": size[1] * 101})
SHAPES = SIZES.map(lambda size: CLUSTER.shape(CLUSTER.space.vector(size), {}))
PODS = st.dictionaries(SHAPES, st.integers(1, 4), max_size=4).map(
    lambda counts: {Pod(None, shape, 1, None, NO_RULES): count for shape, count in counts.items()}
)


def first_fit(pods, rooms):
    """Pod by pod. Returns how many found room."""
    placed = 0
    for pod in pods:
        if (index := next((i for i, room in enumerate(rooms) if fits(pod.shape.amounts, room)), None)) is not None:
            rooms[index] = minus(rooms[index], pod.shape.amounts)
            placed += 1
    return placed


@given(PODS.filter(bool), st.integers(1, 8))
def test_the_estimate_is_that_of_first_fit_decreasing(pods, most):
    def score(pod):
        return sum(amount / whole for amount, whole in zip(pod.shape.amounts, THE_POOL.capacity, strict=True))

    rooms = [THE_POOL.capacity] * most
    placed = first_fit(sorted(Counter(pods).elements(), key=score, reverse=True), rooms)
    option = estimate(pods, Templates(CLUSTER).of_groups()[THE_POOL][0], most, CLUSTER.space, None)
    assert (option.nodes, option.pods) == (most - rooms.count(THE_POOL.capacity), placed)


@given(st.lists(PODS, min_size=2, max_size=6))
def test_simulating_removals_is_first_fit_that_keeps_only_whole_moves(loads):
    nodes = [NodeInfo(THE_POOL, THE_POOL.capacity) for _ in loads]
    simulator = RemovalSimulator(nodes, None)
    rooms = dict.fromkeys(nodes, THE_POOL.capacity)
    for source, pods in zip(nodes, loads, strict=True):
        others = [each for each in rooms if each is not source]
        trial = [rooms[each] for each in others]
        singly = sorted(Counter(pods).elements(), key=lambda pod: pod.shape.amounts, reverse=True)
        moved = first_fit(singly, trial) == len(singly)
        if moved:
            rooms = dict(zip(others, trial, strict=True))
        assert (simulator.remove(source, pods) is None) == moved
        assert {each: each.free for each in rooms} == rooms
