"""What Kueue's webhooks refuse, and the notes on what they accept."""

import pytest

from engine import ScenarioError, parse_scenario
from engine.scenario.checks.notes import notes

QUOTA = "nominal_quota: {cpu: 4}"
QUEUE = "scheduler.queues[root.org.q]"


def text(queue=QUOTA, path="root.org.q", admission="", scheduler="", job=None, rest=""):
    return f"""
admission: {{kind: kueue, {admission}}}
pools: [{{name: p, resources: {{cpu: 8, gpu: 1}}, initial: 1}}]
scheduler: {{queues: [{{path: {path}, {queue}}}], {scheduler}}}
jobs: [{{name: j, {f"queue: {path}" if job is None else job}}}]
{rest}"""


@pytest.mark.parametrize(
    ("changes", "where"),
    [
        ({"scheduler": "kind: yunikorn"}, "scheduler.kind"),
        ({"queue": f"{QUOTA}, lending_limit: {{cpu: 5}}"}, f"{QUEUE}.lending_limit.cpu"),
        ({"queue": f"{QUOTA}, borrowing_limit: {{gpu: 1}}"}, f"{QUEUE}.borrowing_limit.gpu"),
        (
            {"queue": f"{QUOTA}, borrowing_limit: {{cpu: 1}}", "path": "root.q"},
            "scheduler.queues[root.q].borrowing_limit",
        ),
        ({"queue": f"{QUOTA}, flavors: [{{name: x, {QUOTA}}}]"}, f"{QUEUE}.nominal_quota"),
        ({"queue": f"flavors: [{{name: x, {QUOTA}}}, {{name: x, {QUOTA}}}]"}, f"{QUEUE}.flavors[x].name"),
        (
            {"queue": f"flavors: [{{name: x, {QUOTA}}}, {{name: y, nominal_quota: {{cpu: 1, gpu: 1}}}}]"},
            f"{QUEUE}.flavors[y].nominal_quota",
        ),
        ({"queue": "borrow_within_cohort: LowerPriority"}, f"{QUEUE}.borrow_within_cohort"),
        ({"queue": "flavor_preference: PreemptionOverBorrowing"}, f"{QUEUE}.flavor_preference"),
        ({"queue": "local_queues: [{name: l}, {name: l}]"}, f"{QUEUE}.local_queues[l].name"),
        ({"path": "team"}, "scheduler.queues[team].path"),
        (
            {"admission": "preemption_strategies: [LessThanInitialShare, LessThanOrEqualToFinalShare]"},
            "admission.preemption_strategies",
        ),
        ({"admission": "flavors: [{name: x}, {name: x}]"}, "admission.flavors[x].name"),
        ({"admission": "pods_ready_timeout: 0s"}, "admission.pods_ready_timeout"),
        *(({"job": f"queue: {path}"}, "jobs[j].queue") for path in ("root.org", "root.org.p", "root.org.q.below")),
        ({"rest": "actions: [{at: 1m, do: set_queue, queue: root.org.q, lending_limit: {cpu: 5}}]"}, "actions[0]"),
    ],
)
def test_what_kueue_would_refuse_is_refused_at_its_setting(changes, where):
    with pytest.raises(ScenarioError) as refusal:
        parse_scenario(text(**changes))
    assert [problem.path for problem in refusal.value.problems] == [where]


@pytest.mark.parametrize(
    ("changes", "where"),
    [
        ({}, None),
        ({"queue": "nominal_quota: {gpu: 1}"}, QUEUE),
        ({"queue": "nominal_quota: {gpu: 1}", "admission": "quota_check: IgnoreUndeclared"}, None),
        ({"queue": f"flavors: [{{name: x, {QUOTA}}}]"}, f"{QUEUE}.flavors"),
        ({"job": ""}, "jobs[j].queue"),
        ({"job": "bypasses_kueue: true"}, None),
        ({"queue": f"{QUOTA}, max: {{cpu: 2}}"}, f"{QUEUE}.max"),
        ({"queue": "is_cohort: true, stop_policy: Hold", "job": "bypasses_kueue: true"}, f"{QUEUE}.stop_policy"),
        ({"rest": "actions: [{at: 1m, do: set_queue, queue: root.org.q, max: {cpu: 5}}]"}, "actions[0].max"),
    ],
)
def test_a_setting_that_keeps_work_waiting_or_has_no_effect_gets_a_note(changes, where):
    assert [note.path for note in notes(parse_scenario(text(**changes)))] == ([where] if where else [])
