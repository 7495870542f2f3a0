"""Random workloads under every scheduler and autoscaler of pods."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analysis.answers import Explainer
from engine.analysis.feed import feed
from engine.analysis.figures import figures
from engine.analysis.findings import findings
from engine.analysis.timelines import Timelines
from engine.scenario.checks.validation import from_data
from engine.scenario.model.actions import controllers_for
from engine.simulation.reasons import Question
from tests.support import run_checked

_OPTIONS = {
    "namespace": ["limited"],
    "priority": [5, 9],
    "grace_period": [5, 40],
    "startup_time": [3, 50],
    "resources": [{"cpu": 2}, {"cpu": 5}],
    "labels": [{"app": "web"}],
}
_NOT_FOR_DAEMON_SETS = {"runtime": [0, 20, 90], "count": [0, 3, 6], "checkpoint_every": [7], "on_preempt": ["drop"]}
_RARE = {"stuck": ["ErrImagePull"], "node_name": ["p-1", "p-3"], "driver": [True], "gang": [True]}
_OWN = {
    "Job": {"completions": [2, 8], "backoff_limit": [0], "pod_failure_policy": ["Count", "Ignore"]},
    "StatefulSet": {"pod_management_policy": ["Parallel"]},
}


def _some_of(options):
    return st.fixed_dictionaries({}, optional={name: st.sampled_from(each) for name, each in options.items()})


@st.composite
def scenarios(draw):
    jobs, actions = [], []
    for name in "abcd"[: draw(st.integers(1, 4))]:
        controller = draw(st.sampled_from(["Job", "Deployment", "StatefulSet", "DaemonSet", None]))
        job = {"name": name, "controller": controller, **draw(_some_of(_OPTIONS | _OWN.get(controller, {})))}
        if controller != "DaemonSet":
            job |= draw(_some_of(_NOT_FOR_DAEMON_SETS)) | (draw(_some_of(_RARE)) if draw(st.booleans()) else {})
        running = {"running_on": {"p-2": 1}} if job.get("count", 1) else {}
        jobs.append(job | draw(st.sampled_from([{}, {"at": 15}, running])))
        own = [{"do": verb} for verb in ("suspend", "resume") if controller in controllers_for(verb)]
        own += [{"do": "resize", "to": size} for size in (0, 2, 7) if controller in controllers_for("resize")]
        drawn = draw(st.lists(st.sampled_from([*own, {"do": "cancel", "graceful": True}]), max_size=3))
        actions += [action | {"job": name} for action in drawn]
    faults = [{"do": "fail_node", "node": "p-1"}, *({"do": "scale", "pool": "p", "to": size} for size in (1, 3))]
    actions += draw(st.lists(st.sampled_from([*faults, {"do": "restart_scheduler", "lasts": 9}]), max_size=2))
    return {
        "duration": 900,
        "scheduler": {"kind": draw(st.sampled_from(["kube-scheduler", "yunikorn"]))},
        "autoscaler": {"kind": draw(st.sampled_from(["none", "karpenter", "cluster-autoscaler"]))},
        "pools": [{"name": "p", "resources": {"cpu": 4}, "initial": 2, "max": 4, "boot_time": 10, "price_per_hour": 1}],
        "resource_quotas": [{"name": "q", "namespace": "limited", "hard": {"cpu": 4}}],
        "disruption_budgets": [{"name": "b", "selector": "app=web", "min_available": "50%"}],
        "jobs": jobs,
        "actions": [action | {"at": draw(st.integers(0, 100))} for action in actions],
    }


@settings(max_examples=2 * settings().max_examples)
@given(scenarios())
def test_the_books_balance_and_every_pending_pod_has_a_reason(data):
    run = run_checked(from_data(data))
    assert not run.stopped_early
    assert all(entry.text for entry in [*feed(run), *findings(run)])
    totals, timelines, explainer = figures(run), Timelines(run), Explainer(run)
    assert abs(totals["queues"]["root"]["cost"] + totals["idle_cost"] - totals["cost"]) < 1e-6
    for time in (0, 16, 45, 101, 900):
        snapshot = run.snapshot(time)
        assert timelines.use(timelines.queues, "cpu").asof(time) == snapshot["queues"]["root"]["allocated"]["cpu"]
        for job in run.scenario.jobs:
            tally, explained = snapshot["jobs"][job.name], Counter()
            for answer in explainer.job(job.name, time * 1000).answers:
                explained[answer.question] += answer.count
            assert explained[Question.PENDING] >= tally["pending"], (job.name, time)
            if job.controller == "Job" and not job.driver:
                assert tally["completed"] <= job.pods_in_all
