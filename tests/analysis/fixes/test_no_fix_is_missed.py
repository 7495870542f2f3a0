"""Where no fix is offered, each single change of a setting that the chosen systems read is run. None may be one."""

import random
from typing import Literal, get_args, get_origin

import pytest
from hypothesis import settings

from engine import simulate
from engine.analysis.answers import Explainer
from engine.analysis.fixes import find_fixes
from engine.analysis.fixes.proof import Prover
from engine.analysis.fixes.situation import Situation
from engine.scenario.checks.validation import from_data
from engine.scenario.model.workload import WORK_FIELDS
from engine.systems.yunikorn.queue_properties import PROPERTIES

SYSTEMS = [
    ("yunikorn", {"kind": "karpenter"}),
    ("yunikorn", {"kind": "cluster-autoscaler"}),
    ("yunikorn", {"kind": "none"}),
    ("ray", {"kind": "ray", "version": "v2"}),
    ("ray", {"kind": "ray", "version": "v1"}),
    ("ray", {"kind": "ray", "version": "1.3"}),
    ("ray", {"kind": "vertex"}),
]
NOT_FOR_TUNING = {
    # What the work, the machines and the systems are.
    *WORK_FIELDS,
    *("path", "queue", "application", "driver", "on_preempt", "placement_group", "gang", "grace_period"),
    # An actor that holds no CPUs requests less, and the others of these say what kind of workload Kueue is given.
    *("controller", "holds_cpus", "bypasses_kueue", "pod_by_pod", "elastic", "created_ago", "is_cohort"),
    *("kind", "version", "mode", "bugs", "machine_type", "boot_time", "spot", "labels", "taints", "label_selector"),
    *("price_per_hour", "head_price_per_hour", "spot_discount", "system_reserve", "accelerator_count"),
    # It gives up on nodes that are still booting.
    "max_node_provision_time",
}
NOT_FOR_NODES = {
    # Any node can be kept away by denying it to the work that needs it, or ended by its age.
    *("max", "max_workers", "limits", "max_applications", "max_nodes_per_scaleup", "expendable_pods_priority_cutoff"),
    *("interval", "expire_after"),
    # The order in which asks are served changes a node's fate only by luck.
    *("guaranteed", "priority", *PROPERTIES),
}
TYPE = "node.kubernetes.io/instance-type"


def random_pool(draw, name, kind):
    pool = {"name": name, "boot_time": draw([30, 60, 120])}
    if kind != "karpenter":
        size = draw([4, 8, 16])
        pool |= {"resources": {"cpu": size}, "price_per_hour": size * draw([1, 2]), "max": draw([2, 3, 6])}
        return pool | {"min": draw([0, 0, 1])} | ({"initial": draw([1, 2])} if kind in ("none", "vertex") else {})
    types = draw([["m5.large"], ["m5.xlarge", "m5.4xlarge"], ["c5.2xlarge", "c5.9xlarge"], ["m5.2xlarge"]])
    return pool | {
        "requirements": [
            {"key": TYPE, "values": types},
            {"key": "karpenter.sh/capacity-type", "values": ["on-demand"]},
        ],
        "weight": draw([None, 5, 50]),
        "limits": draw([{}, {}, {"cpu": 16}]),
        "consolidate_after": draw([0, 0, 120, 3600, "never"]),
        "consolidation_policy": draw(["WhenEmptyOrUnderutilized", "WhenEmptyOrUnderutilized", "WhenEmpty"]),
        "budgets": draw([[], [], [{"nodes": "0"}]]),
    }


def random_job(draw, name):
    return {
        "name": name,
        "queue": draw(["root.a", "root.b"]),
        "at": draw([0, 0, 90, 400, 700]),
        "count": draw([1, 3, 6]),
        "resources": {"cpu": draw([1, 1.5, 3, 6])},
        "runtime": draw(["forever", 100, 300]),
        "repeat": draw([None, None, {"every": 240, "times": 4}]),
        "max_unavailable": draw([None, None, 0]),
        "priority": draw([0, 0, 5]),
    }


def random_scenario(seed, scheduler, autoscaler):
    draw = random.Random(seed).choice
    queues = [
        {"path": path, "guaranteed": draw([{}, {"cpu": 4}]), "max": draw([{}, {}, {"cpu": 12}])}
        for path in ("root.a", "root.b")
    ]
    timers = {} if autoscaler["kind"] == "vertex" else {"idle_timeout": draw([30, 300])}
    return from_data(
        {
            "duration": "20m",
            "pools": [random_pool(draw, name, autoscaler["kind"]) for name in draw(["p", "pq"])],
            "autoscaler": autoscaler | timers | {"scale_down_unneeded_time": draw([60, 600])},
            "scheduler": {"kind": scheduler, "queues": queues, "node_sort": draw(["fair", "binpacking"])},
            "jobs": [random_job(draw, f"j{number}") for number in range(draw([2, 3]))],
        }
    )


def choices_in(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in choices_in(inner)]


def values_for(name, field, now):
    """Whatever the scenario refuses is dropped later."""
    if name == "budgets":
        return [[{"nodes": "100%"}]]
    if name in ("limits", "guaranteed", "max", "nominal_quota", "borrowing_limit") and isinstance(now, dict):
        return [{"cpu": 8}, {"cpu": 1000}]
    if name in ("min", "initial"):  # More would be nodes at 0s that nobody launched.
        return list(range(now or 0))
    if isinstance(now, bool):
        return [not now]
    if "threshold" in name or "fraction" in name:
        return [0.2, 1]
    if "float" in str(field.annotation) and not isinstance(now, dict) and name != "upscaling_speed":
        return ["10s", "1h"]
    if "int" in str(field.annotation) or name == "upscaling_speed":
        return [0, 1, 3, 100]
    return choices_in(field.annotation)


def single_changes(scenario):
    sections = {"autoscaler": scenario.autoscaler, "scheduler": scenario.scheduler, "admission": scenario.admission}
    sections |= {f"pools[{pool.name}]": pool for pool in scenario.pools}
    sections |= {f"jobs[{job.name}]": job for job in scenario.jobs}
    sections |= {f"scheduler.queues[{queue.path}]": queue for queue in scenario.scheduler.queues}
    for path, section in sections.items():
        for name, field in type(section).model_fields.items():
            if name in NOT_FOR_TUNING or not scenario.reads(field):
                continue
            yield from ((name, {f"{path}.{name}": value}) for value in values_for(name, field, getattr(section, name)))
            for key, known in PROPERTIES.items() if name == "properties" else ():
                values = known.choices or (["1s"] if known.is_delay else ["10"])
                yield from ((key, {f"{path}.{name}[{key}]": value}) for value in values)


def questions_without_a_fix(run, time):
    explainer, snapshot = Explainer(run), run.snapshot(time / 1000)
    asked = [explainer.job(name, time) for name, tally in snapshot["jobs"].items() if tally["pending"]]
    asked += [explainer.pool(pool.name, time) for pool in run.scenario.pools]
    for explanation in asked:
        goal = Situation(run, time, explanation.answers).goal()
        paths = [path for for_answer in find_fixes(run, explanation) for fix in for_answer.fixes for path in fix.set]
        # Other instance types are nearly always cheaper, and would hide whatever else is missed.
        if goal and all(path.endswith(".requirements") for path in paths):
            yield explanation, goal


def missed_fixes(scenario, time):
    """A list for each question that has no fix."""
    run = simulate(scenario)
    for explanation, goal in questions_without_a_fix(run, time):
        prover, about_nodes = Prover(run, goal), bool(explanation.answers[0].nodes)
        changes = (change for name, change in single_changes(scenario) if not (about_nodes and name in NOT_FOR_NODES))
        yield explanation, [change for change in changes if (trial := prover.judge(change)) and trial.is_proof]


@pytest.mark.parametrize(("scheduler", "autoscaler"), SYSTEMS, ids=["-".join(each.values()) for _, each in SYSTEMS])
def test_no_single_change_resolves_what_has_no_fix(scheduler, autoscaler):
    found = [
        (seed, explanation.headline, missed)
        for seed in range(settings().max_examples // 12)
        for explanation, missed in missed_fixes(random_scenario(seed, scheduler, autoscaler), 750_000)
    ]
    assert found
    assert [each for each in found if each[2]] == []
