"""Small scenarios in which ClusterQueues fight over two flavors."""

from functools import cache

from hypothesis import strategies as st

from engine.scenario.checks.validation import from_data
from tests.strategies import RARELY_TRUE, TIMES, for_vertex, rarely

QUEUES = ["root.org.a", "root.org.b", "root.org.lab.x", "root.org.lab.y", "root.alone"]
FLAVORS = [
    {"name": "p", "node_labels": {"pool": "p"}},
    {"name": "q", "node_labels": {"pool": "q"}, "tolerations": ["reserved"]},
]
AMOUNTS = st.sampled_from([2, 4, 0])


@st.composite
def quotas(draw, *, has_parent):
    flavors = []
    for name in draw(st.sampled_from(["p", "pq", "qp"])):
        nominal = {"cpu": draw(AMOUNTS) + 2, "gpu": draw(AMOUNTS)}
        flavors.append({"name": name, "nominal_quota": nominal})
        if has_parent and draw(RARELY_TRUE):
            flavors[-1]["borrowing_limit"] = {"cpu": draw(AMOUNTS)}
        if has_parent and draw(RARELY_TRUE):
            flavors[-1]["lending_limit"] = {"cpu": min(draw(AMOUNTS), nominal["cpu"])}
    return flavors


RECLAIMING = st.sampled_from(
    [
        {"reclaim_within_cohort": "Any"},
        {},
        {"reclaim_within_cohort": "LowerPriority"},
        {"reclaim_within_cohort": "Any", "borrow_within_cohort": "LowerPriority"},
    ]
)


@cache
def queues(path):
    own = {
        "path": st.just(path),
        "flavors": quotas(has_parent=path != "root.alone"),
        "queueing_strategy": rarely(st.just("StrictFIFO")),
        "within_cluster_queue": st.sampled_from(["LowerPriority", "Never", "LowerOrNewerEqualPriority"]),
        "when_can_borrow": rarely(st.just("TryNextFlavor")),
        "when_can_preempt": rarely(st.just("MayStopSearch")),
        "weight": rarely(st.sampled_from([0, 3])),
    }
    return st.builds(dict.__or__, st.fixed_dictionaries(own), RECLAIMING)


KINDS = st.sampled_from(
    [
        {"controller": "Job"},
        {"controller": "Job", "completions": 5},
        {"controller": "Job", "elastic": True},
        {"controller": "Job", "stops_as_a_whole": True, "checkpoint_every": 10},
        {"controller": "Deployment", "runtime": "forever"},
        {"controller": "StatefulSet", "runtime": "forever"},
        {"on_preempt": "drop"},
        {"on_preempt": "drop", "pod_by_pod": True},
        {"repeat": {"every": 20, "times": 3}},
        {"driver": True},
    ]
)


@cache
def jobs(name):
    own = {
        "name": st.just(name),
        "queue": st.sampled_from(QUEUES),
        "at": TIMES,
        "count": st.sampled_from([2, 1, 3, 4]),
        "resources": st.fixed_dictionaries({"cpu": st.sampled_from([2, 1, 3])}, optional={"gpu": st.just(1)}),
        "runtime": st.sampled_from(["forever", 20, 45, 70]),
        "priority": rarely(st.just(1)),
        "workload_priority": st.sampled_from([None, 1, 2]),
        "grace_period": rarely(st.just(10)),
        "startup_time": rarely(st.just(8)),
        "label_selector": rarely(st.sampled_from([{"pool": "p"}, {"pool": "!p"}])),
    }
    return st.builds(dict.__or__, st.fixed_dictionaries(own), KINDS)


ADMISSION = st.fixed_dictionaries(
    {
        "kind": st.just("kueue"),
        "flavors": st.just(FLAVORS),
        "fair_sharing": st.booleans(),
        "pods_ready_timeout": st.sampled_from([1800, 40, "never"]),
        "backoff_base": st.just(10),
        "backoff_limit_count": rarely(st.just(1)),
        "block_admission": RARELY_TRUE,
    }
)
ACTIONS = st.one_of(
    st.fixed_dictionaries({"at": st.integers(0, 90), **kind})
    for kind in (
        {"do": st.just("cancel"), "job": st.sampled_from(["j0", "j1"]), "graceful": st.booleans()},
        {"do": st.just("fail_node"), "node": st.sampled_from(["p-1", "q-1"])},
        {"do": st.just("set_queue"), "queue": st.just("root.org.a"), "flavors": quotas(has_parent=True)},
        {
            "do": st.just("set_queue"),
            "queue": st.sampled_from(QUEUES[:2]),
            "stop_policy": st.sampled_from(["HoldAndDrain", "Hold", "None"]),
        },
        {"do": st.just("resize"), "job": st.just("sized"), "to": st.integers(0, 5)},
        {"do": st.sampled_from(["suspend", "resume"]), "job": st.just("sized")},
    )
)
COHORT_QUOTA = rarely(quotas(has_parent=True))


@st.composite
def scenarios(draw, autoscaler="none"):
    drawn = [draw(jobs(f"j{index}")) for index in range(draw(st.integers(4, 9)))]
    if draw(st.booleans()):
        drawn[1] |= {"application": "both", "queue": drawn[0]["queue"], "repeat": drawn[0].get("repeat")}
        drawn[0]["application"] = "both"
    sized = {"name": "sized", "queue": draw(st.sampled_from(QUEUES)), "controller": "Job", "completions": 9}
    sized |= {"count": 2, "runtime": 30, "elastic": draw(st.booleans())}
    # It borrows all that it can first, so that the others have something to reclaim.
    filler = {"name": "filler", "queue": draw(st.sampled_from(QUEUES[:4])), "controller": "Deployment"}
    filler |= {"count": 8, "resources": {"cpu": 3}}
    pool = {"resources": {"cpu": 8, "gpu": 4}, "initial": draw(st.integers(0, 2)), "min": 0, "max": 3, "boot_time": 15}
    timers = dict.fromkeys(["idle_timeout", "scale_down_unneeded_time", "scale_down_delay_after_add"], 20)
    data = {
        "duration": 150,
        "admission": draw(ADMISSION),
        "autoscaler": {"kind": autoscaler, **timers},
        "pools": [
            {"name": "p", "labels": {"pool": "p"}, **pool},
            {"name": "q", "labels": {"pool": "q"}, "taints": ["reserved"], **pool},
        ],
        "scheduler": {
            "queues": [
                {"path": "root.org.lab", "flavors": draw(COHORT_QUOTA)},
                *(draw(queues(each)) for each in QUEUES),
            ]
        },
        "jobs": [*drawn, sized, filler],
        "actions": draw(st.lists(ACTIONS, max_size=4)),
    }
    if autoscaler == "vertex":
        for_vertex(data, "auto", peering=False)
    return from_data(data)
