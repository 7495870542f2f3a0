"""Hypothesis strategies for small clusters whose pods have placement rules that get in each other's way."""

from functools import cache

from hypothesis import strategies as st

from engine.scenario.checks.validation import from_data
from engine.scenario.model.pods import HOSTNAME, ZONE
from tests.strategies import TIMES, rarely

one_of = st.sampled_from
KEYS = one_of([ZONE, HOSTNAME, ZONE, HOSTNAME, "rack"])
POD_SELECTORS = one_of([None, "app=web", "app=db", "app in (web,db)", "app!=web", "app", "*"])
WEIGHTS = rarely(st.integers(1, 100))
TAINTS = one_of(["gpu", "gpu=a:NoSchedule", "gpu=b:NoExecute", "old:PreferNoSchedule"])
TOLERATIONS = one_of(["*", "gpu", "gpu=a", "gpu=", "gpu:NoExecute", "*:NoSchedule"])
NODE_SELECTORS = one_of(
    [
        f"{ZONE} in (a,b)",
        f"{ZONE}!=a",
        "rack",
        "!rack",
        "rack>1",
        "rack<3, disk=ssd",
        "metadata.name=p0",
        f"{HOSTNAME}!=p1",
    ]
)


def fields(**strategies):
    return st.fixed_dictionaries(strategies)


def few(strategy):
    return rarely(st.lists(strategy, min_size=1, max_size=2), [])


@cache
def nodes(name):
    labels = {ZONE: one_of("abc"), "rack": one_of("123"), "disk": st.just("ssd")}
    return fields(
        name=st.just(name),
        labels=st.fixed_dictionaries({}, optional=labels),
        taints=rarely(st.lists(TAINTS, min_size=1, max_size=1), []),
        unschedulable=one_of([False] * 7 + [True]),
        resources=rarely(one_of([{"cpu": 8, "pods": 3}, {"cpu": 2, "pods": 9, "ephemeral-storage": 4}]), {}),
    )


@cache
def pools(name):
    return fields(
        name=st.just(name),
        resources=fields(cpu=one_of([4, 2, 8]), pods=one_of([110, 4])),
        labels=one_of([{}, {"disk": "ssd"}, {"rack": "2"}]),
        taints=st.just([]) if name == "p" else st.lists(TAINTS, max_size=1),
        zones=one_of([["a", "b"], ["a", "b", "c"], ["c"], []]),
        nodes=st.integers(1, 3).flatmap(lambda count: st.tuples(*(nodes(f"{name}{at}") for at in range(count)))),
        max=st.just(6),
        boot_time=one_of([7, 0, 30]),
        price_per_hour=st.integers(1, 3),
    )


@cache
def jobs(name):
    terms = fields(
        topology_key=KEYS, selector=POD_SELECTORS, namespaces=rarely(one_of([["*"], ["other"]])), weight=WEIGHTS
    )
    constraints = fields(
        topology_key=KEYS,
        max_skew=one_of([1, 1, 2]),
        selector=POD_SELECTORS,
        when_unsatisfiable=rarely(st.just("ScheduleAnyway")),
        min_domains=rarely(st.just(3)),
        node_affinity_policy=rarely(st.just("Ignore")),
        node_taints_policy=rarely(st.just("Honor")),
    )
    return fields(
        name=st.just(name),
        queue=one_of(["root.a", "root.b"]),
        namespace=rarely(st.just("other")),
        labels=one_of([{"app": "web"}, {"app": "db"}, {}]),
        controller=rarely(st.just("Deployment")),
        at=TIMES,
        count=one_of([3, 1, 5, 8]),
        resources=one_of([{"cpu": 1}, {"cpu": 1}, {"cpu": 2}, {"cpu": 0.5}, {"cpu": 0}, {"ephemeral-storage": 3}]),
        runtime=one_of(["forever", "forever", 20, 45]),
        priority=one_of([0, 0, 1, 2]),
        grace_period=rarely(one_of([3, 20])),
        gang=one_of([None] * 7 + [{"timeout": 25}]),
        tolerations=few(TOLERATIONS),
        label_selector=one_of([{}] * 6 + [{"disk": "ssd"}, {ZONE: "b"}]),
        node_affinity=few(fields(selector=NODE_SELECTORS, weight=WEIGHTS)),
        host_ports=rarely(st.lists(one_of(["80", "80/UDP", "10.0.0.1:80", "10.0.0.2:80"]), min_size=1, max_size=1)),
        topology_spread=st.lists(constraints, max_size=2, unique_by=lambda each: each["topology_key"]),
        pod_affinity=few(terms),
        pod_anti_affinity=few(terms),
        scheduling_gates=one_of([[]] * 15 + [["quota"]]),
    ).map(lambda job: job | {"runtime": "forever", "gang": None} if job["controller"] else job)


ACTIONS = st.one_of(
    fields(at=st.integers(1, 60), do=st.just("fail_node"), node=one_of(["p0", "p-4"])),
    fields(at=st.integers(1, 60), do=st.just("scale"), pool=st.just("p"), to=st.integers(1, 5)),
    fields(at=st.integers(1, 60), do=st.just("cancel"), job=one_of(["j0", "j1"])),
)


@st.composite
def scenarios(draw, scheduler, autoscaler="none", duration=150):
    timers = dict.fromkeys(["scale_down_unneeded_time", "scale_down_delay_after_add"], 20)
    queues = [
        {"path": "root.a"},
        {"path": "root.b", "guaranteed": {"cpu": 8}, "properties": {"preemption.delay": "5s"}},
    ]
    return from_data(
        {
            "duration": duration,
            "pools": [draw(pools(name)) for name in "pq"[: draw(st.integers(1, 2))]],
            "autoscaler": {"kind": autoscaler, **timers},
            "scheduler": {"kind": scheduler, "node_sort": draw(one_of(["fair", "binpacking"])), "queues": queues},
            "jobs": [draw(jobs(f"j{index}")) for index in range(draw(st.integers(2, 5)))],
            "actions": draw(st.lists(ACTIONS, max_size=2)),
        }
    )
