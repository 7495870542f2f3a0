"""Hypothesis strategies for small, crowded scenarios, in which queues and nodes are fought over.

Building and validating a strategy costs more than drawing from it, so build each once: a constant, or under `cache`.
"""

from functools import cache

from hypothesis import assume
from hypothesis import strategies as st

from engine.notation.errors import ScenarioError
from engine.scenario.checks.validation import from_data

LEAVES = ["root.a", "root.b", "root.org.x", "root.org.y"]
TIMES = st.sampled_from([5, 0, 1, 10, 15, 20, 30, 47])


def rarely(strategy, otherwise=None):
    usual = st.just(otherwise)
    return st.integers(0, 3).flatmap(lambda roll: strategy if roll == 3 else usual)


RARELY_TRUE = rarely(st.just(True))


def limits(least, most):
    return st.dictionaries(st.sampled_from(["cpu", "gpu"]), st.integers(least, most), min_size=1)


@cache
def queues(path):
    properties = {
        "preemption.delay": st.sampled_from(["5s", "10s", "15s"]),
        "preemption.policy": rarely(st.sampled_from(["fence", "disabled"]), "default"),
        "application.sort.policy": rarely(st.just("fair"), "fifo"),
        "application.sort.priority": rarely(st.just("disabled"), "enabled"),
        "priority.offset": rarely(st.integers(-1, 1), 0),
        "priority.policy": rarely(st.just("fence"), "default"),
        "preemption.quota.delay": st.just("10s"),
    }
    is_leaf = path in LEAVES
    return st.fixed_dictionaries(
        {
            "path": st.just(path),
            "guaranteed": (limits(2, 4) if is_leaf else limits(8, 10)) | st.none(),
            "max": rarely(limits(4, 10) if is_leaf else limits(10, 12)),
            "max_applications": rarely(st.integers(1, 2)) if is_leaf else st.none(),
            "properties": st.fixed_dictionaries({}, optional=properties),
        }
    )


@cache
def pools(name):
    resources = {"cpu": st.sampled_from([2, 4, 8]), "gpu": st.sampled_from([0, 2, 4]), "memory": st.just("8Gi")}
    return st.fixed_dictionaries(
        {
            "name": st.just(name),
            "resources": st.fixed_dictionaries(resources),
            "min": st.integers(0, 1),
            "initial": st.sampled_from([2, 1, 3, 0]),
            "max": st.integers(3, 5),
            "boot_time": st.sampled_from([0, 7, 30]),
            "price_per_hour": st.integers(0, 3),
            "labels": st.just({"pool": name}),
        }
    )


@cache
def jobs(name, *, plain):
    resources = st.fixed_dictionaries(
        {"cpu": st.sampled_from([1, 1, 2, 3, 4, 0.5, 0])},
        optional={"gpu": st.sampled_from([1, 2, 0.5, 0.75]), "memory": st.sampled_from(["1Gi", "3Gi"])},
    )
    drawn = {"distribution": "exponential", "mean": 20, "max": 60}
    repeats = st.fixed_dictionaries(
        {"every": st.just(20), "times": st.just(3), "pattern": st.sampled_from(["fixed", "random", "daily"])}
    )
    fields = {
        "name": st.just(name),
        "queue": st.sampled_from(LEAVES),
        "at": TIMES,
        "count": st.sampled_from([4, 1, 2, 6, 13]),
        "resources": resources,
        "runtime": st.sampled_from(["forever", "forever", "forever", 0, 20, 45, 70, drawn]),
        "priority": rarely(st.integers(-1, 1)),
        "preemptible": rarely(st.just(False)),
        "can_preempt": rarely(st.booleans()),
        "on_preempt": rarely(st.just("drop")),
        "grace_period": rarely(st.sampled_from([3, 20])),
        "label_selector": rarely(st.sampled_from([{"pool": "p"}, {"pool": "!p"}])),
    }
    if not plain:
        fields["repeat"] = rarely(repeats)
        fields["gang"] = rarely(
            st.fixed_dictionaries({"style": st.sampled_from(["soft", "hard"]), "timeout": st.just(25)})
        )
        fields["placement_group"] = rarely(st.sampled_from(["PACK", "SPREAD", "STRICT_PACK", "STRICT_SPREAD"]))
    return st.fixed_dictionaries(fields)


@cache
def actions():
    kinds = [
        {"do": st.just("cancel"), "job": st.sampled_from(["j0", "j1"])},
        {"do": st.just("scale"), "pool": st.just("p"), "to": st.integers(0, 3)},
        {"do": st.just("fail_node"), "node": st.sampled_from(["p-1", "p-2", "p-4"])},
        {"do": st.just("set_queue"), "queue": st.sampled_from(["root.a", "root.b"]), "max": limits(4, 6)},
        {"do": st.just("set_queue"), "queue": st.sampled_from(["root.a", "root.b"]), "guaranteed": limits(0, 4)},
        {"do": st.just("request_resources"), "bundles": st.just([{"count": 3, "resources": {"cpu": 2}}])},
    ]
    return st.one_of([st.fixed_dictionaries({"at": st.integers(0, 90), **kind}) for kind in kinds])


def for_vertex(data, mode, *, peering):
    """Vertex AI takes no idle timeout, and no pool that starts below its min or, if scaled by hand, below 1."""
    data["autoscaler"] = {"kind": "vertex", "mode": mode, "vpc_peering": peering}
    for pool in data["pools"]:
        pool["initial"] = max(pool["initial"], pool["min"] if mode == "auto" else 1)


@st.composite
def scenarios(draw, scheduler="yunikorn", autoscaler="none", *, plain=False, duration=150):
    """`plain` leaves out gangs, groups, repeats and quota preemption."""
    drawn_jobs = [draw(jobs(f"j{index}", plain=plain)) for index in range(draw(st.integers(2, 5)))]
    # It fills the cluster first, so that the others have something to preempt.
    drawn_jobs.append(
        draw(jobs("filler", plain=True)) | {"at": 0, "count": 13, "queue": draw(st.sampled_from(LEAVES[::-1]))}
    )
    if draw(RARELY_TRUE):
        first, second = drawn_jobs[:2]
        first |= {"application": "shared", "gang": False if plain else first["gang"]}
        second |= {field: first.get(field) for field in ("application", "queue", "gang", "repeat")}
    timers = dict.fromkeys(["idle_timeout", "scale_down_unneeded_time", "scale_down_delay_after_add"], 20)
    data = {
        "seed": draw(st.integers(0, 3)),
        "duration": duration,
        "pools": [draw(pools(name)) for name in "pq"[: draw(st.integers(1, 2))]],
        "autoscaler": {"kind": autoscaler, **timers},
        "scheduler": {
            "kind": scheduler,
            "node_sort": draw(st.sampled_from(["fair", "binpacking"])),
            "quota_preemption": not plain,
            "queues": [draw(queues(path)) for path in ["root.org", *LEAVES]],
        },
        "jobs": drawn_jobs,
        "actions": draw(st.lists(actions(), max_size=3)),
    }
    if autoscaler == "vertex":
        for_vertex(data, draw(st.sampled_from(["auto", "manual"])), peering=draw(st.booleans()))
    try:
        return from_data(data)
    except ScenarioError:
        return assume(False)
