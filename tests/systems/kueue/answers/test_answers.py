"""Why a workload waits under Kueue, why it preempts nobody, and why a flavor or a victim was chosen."""

import pytest

from engine.analysis.answers import Explainer
from engine.analysis.feed import feed
from engine.simulation.events import WorkloadAdmitted, WorkloadEvicted
from tests.analysis.answers.support import codes, text, why
from tests.support import Mentions
from tests.systems.kueue.answers.support import MODELS, NODE, by_flavor, job, lent_out, queue, run_of

ANY, STRICT = {"reclaim_within_cohort": "Any"}, {"queueing_strategy": "StrictFIFO"}
ALONE = [queue("root.a")]
SMALL_NODE = [NODE | {"resources": {"gpu": 2}}]
J = job("j", "root.a", 3)


def alone(own=(), fields=(), **more):
    return {"queues": [queue("root.a") | dict(own)], "jobs": [J | dict(fields)]} | more


# fmt: off
HELD = [
    ("inadmissible", ["no such class"], alone(fields={"inadmissible": "no such class"})),
    ("queue_missing", ["typo", "default"], alone(fields={"local_queue": "typo"})),
    ("queue_missing", ["ClusterQueue a"], {"queues": [{"path": "root.a", "missing": True}], "jobs": [J]}),
    ("queue_inactive", ["root.all.a", "gone"], {"queues": [by_flavor("a", gone=4)], "jobs": [job("j", "a", 3)]}),
    ("namespace_not_selected", ["default", "root.a", "ml"], alone({"namespaces": ["ml"]})),
    ("resource_not_covered", ["CPU", "root.a"], alone(fields={"resources": {"gpu": 1, "cpu": 1}})),
    ("no_flavor_matches", ["spot", "spot=true", "t4", "model=t4"],
     {"queues": [by_flavor("a", spot=4, t4=4)], "jobs": [job("j", "a", 3, label_selector={"model": "a100"})],
      "flavors": [{"name": "spot", "node_taints": ["spot=true"]}, MODELS["flavors"][1]]}),
    ("exceeds_quota", ["3 GPUs", "2", "root.a", "no cohort"], alone({"nominal_quota": {"gpu": 2}})),
    ("exceeds_quota", ["3 GPUs", "2", "borrowing limit", "1"],
     lent_out(a={"nominal_quota": {"gpu": 1}, "borrowing_limit": {"gpu": 1}})),
    ("queue_stopped", ["root.a", "Hold"], alone({"stop_policy": "Hold"})),
    ("queue_stopped", ["LocalQueue ml", "Hold"], alone({"local_queues": [{"name": "ml", "stop_policy": "Hold"}]})),
    ("deactivated", ["resumed"], alone(fields={"suspend": True})),
    ("deactivated", ["once", "backoffLimitCount"],
     alone(pools=SMALL_NODE, pods_ready_timeout=20, backoff_limit_count=0)),
    ("requeue_backoff", ["once", "1m20s", "20s"], alone(pools=SMALL_NODE, pods_ready_timeout=20)),
    ("admission_blocked", ["first"],
     {"queues": [queue("root.a", 8)], "jobs": [job("first", "root.a", 3), J | {"at": 5}], "pools": SMALL_NODE,
      "block_admission": True}),
    ("awaiting_victims", ["borrower"],
     lent_out(a=ANY, borrower={"controller": None, "on_preempt": "drop", "grace_period": 60})),
    ("behind_head", ["would fit", "StrictFIFO", "big", "4 GPUs", "1 short"],
     {"queues": [queue("root.a", 8, **STRICT)],
      "jobs": [job("first", "root.a", 5), job("big", "root.a", 4, 5), J | {"at": 10}]}),
    ("quota_in_use", ["3 GPUs", "none", "root.all.a", "4", "borrowed 4"], lent_out()),
    ("quota_in_use", ["3 GPUs", "1 short", "only 2", "lending limit", "3 in root.all.b"],
     {"queues": [queue("a", 4), queue("b", 4, lending_limit={"gpu": 1})],
      "jobs": [job("first", "a", 3), job("j", "a", 3, 10)]}),
    ("quota_booked", ["big", "root.all.b"],
     {"queues": [queue("a", 0), queue("b", 8, **STRICT)],
      "jobs": [job("first", "b", 4), job("big", "b", 6, 5), job("j", "a", 3, 10)]}),
    ("set_aside", ["31s"], lent_out(actions=[{"at": 30, "do": "cancel", "job": "borrower"}])),
]
NOT_PREEMPTING = [
    ({"reclaim_never": ["root.all.a", "borrower"]}, lent_out()),
    ({"priority_too_low": ["LowerPriority", "priority 1", "borrower has 5"]},
     lent_out({"reclaim_within_cohort": "LowerPriority"}, (), {"workload_priority": 1}, {"workload_priority": 5})),
    ({"would_borrow": ["3 GPUs", "2 GPUs", "nobody"]},
     lent_out(ANY | {"nominal_quota": {"gpu": 2}}, {"nominal_quota": {"gpu": 6}})),
    ({"would_borrow": ["5 GPUs", "4 GPUs"], "own_queue_never": ["own"], "within_nominal_quota": ["root.all.c"]},
     {"queues": [queue("a", **ANY), queue("b"), queue("c")],
      "jobs": [job("own", "a", 2), job("borrower", "b", 6), job("modest", "c", 4), job("j", "a", 3, 10)]}),
    ({"victims_not_enough": ["low", "1 GPU"], "priority_too_low": ["high has 9"]},
     {"queues": [queue("root.a", within_cluster_queue="LowerPriority")],
      "jobs": [job("low", "root.a", 1), job("high", "root.a", 3, workload_priority=9),
               J | {"at": 10, "workload_priority": 5}]}),
    ({"victims_inactive": ["root.all.b"]},
     lent_out(ANY, actions=[{"at": 5, "do": "set_queue", "queue": "root.all.b", "stop_policy": "Hold"}])),
    ({"fair_share": ["root.all.a", "0.75", "root.all.b", "0.5"]},
     {"queues": [queue("a", 0, **ANY), queue("b", 0), queue("c")], "fair_sharing": True,
      "jobs": [job("borrower", "b", 2), job("j", "a", 3, 10)]}),
    ({"not_tried": ["borrower"]},
     lent_out(ANY | STRICT) | {"jobs": [job("borrower", "b", 8), job("huge", "a", 9, 5), job("j", "a", 3, 10)]}),
]
# fmt: on


@pytest.mark.parametrize(("code", "facts", "fields"), HELD)
def test_a_held_workload_is_told_what_holds_it_and_that_no_node_would_help(code, facts, fields):
    explanation = why(run_of(**fields), 30)
    assert explanation.answers[0].code == code
    assert explanation.answers[0].count == 3
    assert text(explanation, code) == Mentions(*facts)
    assert codes(explanation, "no_node") == {"not_admitted": 3}


@pytest.mark.parametrize(("expected", "fields"), NOT_PREEMPTING)
def test_a_workload_is_told_what_protects_each_holder_of_the_quota(expected, fields):
    explanation = why(run_of(**fields), 30)
    assert codes(explanation, "no_preemption") == dict.fromkeys(expected, 3)
    assert {code: text(explanation, code) for code in expected} == {c: Mentions(*f) for c, f in expected.items()}


def test_the_answer_names_who_holds_the_quota_what_is_ahead_and_when_the_wait_ends():
    fields = lent_out(borrower={"runtime": 100}, owner={"startup_time": 5})
    fields["jobs"].append(job("urgent", "a", 2, 20, workload_priority=7))
    explanation = why(run_of(**fields), 30)
    assert text(explanation, "quota_holders") == Mentions("root.all.b holds 8", "borrower", "borrows 4")
    assert text(explanation, "in_line") == Mentions("1 workload", "ahead of j", "urgent", "7")
    assert explanation.headline == Mentions("3 pending pods", "not admitted", "1m41s", "start at 1m41s")


def test_an_admitted_workload_that_fits_no_node_gets_the_schedulers_answers_and_its_deadline():
    pools = [MODELS["pools"][0] | {"resources": {"gpu": 2}}, MODELS["pools"][1]]
    fields = {"flavors": MODELS["flavors"], "pools": pools, "pods_ready_timeout": "9m"}
    explanation = why(run_of([by_flavor("a", a100=4, t4=4)], [job("j", "a", 3, 10)], **fields), 30)
    assert codes(explanation, "pending") == {"no_room": 1, "nodes_ruled_out": 1, "admitted": 1}
    assert codes(explanation, "no_node") == {"autoscaler_off": 1}
    assert text(explanation, "admitted") == Mentions("10s", "3 GPUs in flavor a100", "model=a100", "9m10s")
    assert explanation.headline == Mentions("1 pending pod", "evicts workload j at 9m10s")


def chosen(run, time, code):
    return [each.text for found in Explainer(run).instant(time * 1000) for each in found.answers if each.code == code]


def test_an_admission_says_what_the_other_flavors_lacked():
    run = run_of([by_flavor("a", a100=2, t4=4)], [job("j", "a", 3, 10)], **MODELS)
    assert chosen(run, 10, "this_flavor") == [Mentions("t4", "a100", "2 of 3 GPUs")]


def test_a_preemption_gives_kueues_reason_and_why_the_others_were_spared():
    jobs = [job("old", "b", 2), job("new", "b", 3, 2), job("vip", "b", 3, 4, workload_priority=9), job("j", "a", 3, 10)]
    run = run_of([queue("a", **ANY), queue("b")], jobs)
    facts = Mentions("Workload new", "InCohortReclamation", "old", "admitted", "vip", "higher priority")
    assert chosen(run, 10, "this_victim") == [facts]
    assert [each.text for each in feed(run) if each.kind == "preemption"] == [
        Mentions("3 pods of job new", "job j", "InCohortReclamation")
    ]


def test_the_feed_tells_of_a_workloads_wait_admission_and_release_and_of_a_changed_queue():
    change = {"at": 200, "do": "set_queue", "queue": "root.all.b", "nominal_quota": {"gpu": 6}, "stop_policy": "Hold"}
    entries = feed(run_of(**lent_out(borrower={"runtime": 100}, actions=[change])))
    assert [each.text for each in entries if each.kind in ("admission", "action")] == [
        Mentions("borrower", "admitted", "8 GPUs", "borrowing 4 GPUs"),
        Mentions("j", "wait", "root.all.a"),
        Mentions("borrower", "8 GPUs", "back"),
        Mentions("j", "admitted", "3 GPUs", "1m31s"),
        Mentions("root.all.b", "nominal quota of 6 GPUs", "Hold"),
    ]


@pytest.mark.parametrize(
    ("kind", "returns"),
    [
        ({}, True),
        ({"controller": None}, True),
        ({"controller": "Deployment"}, False),
        ({"controller": None, "on_preempt": "drop"}, False),
        ({"controller": None, "on_preempt": "drop", "pod_by_pod": True}, False),
    ],
)
def test_only_a_workload_that_outlives_its_timeout_is_said_to_be_queued_again(kind, returns):
    jobs = [job("j", "a", 2, startup_time=500) | kind]
    run = run_of([queue("a")], jobs, pods_ready_timeout=30, backoff_base=17)
    eviction = next(event for event in run.events if isinstance(event, WorkloadEvicted))
    again = [each for each in run.events if isinstance(each, WorkloadAdmitted) and each.time == 47_000]
    assert any(each.workload == eviction.workload for each in again) == returns
    assert any("17s" in entry.text for entry in feed(run) if entry.time == eviction.time) == returns


def test_the_feed_tells_an_elastic_workloads_growth_from_its_admission():
    growth = {"at": 10, "do": "resize", "job": "j", "to": 4}
    run = run_of([queue("a")], [job("j", "a", 1, elastic=True, completions=9)], actions=[growth])
    texts = [entry.text for entry in feed(run) if entry.kind == "admission"]
    assert texts == [Mentions("admitted", "with 1 GPU"), Mentions("grow", "by 3 GPUs")]


def test_a_workload_that_block_admission_keeps_from_preempting_is_not_said_to_have_preempted():
    queues = [queue("root.a", 4, within_cluster_queue="LowerPriority"), queue("root.b", 4)]
    jobs = [job("slow", "root.a", 4, startup_time=500), job("next", "root.b", 1, 5)]
    run = run_of(queues, [*jobs, job("j", "root.a", 4, 10, workload_priority=1)], block_admission=True)
    assert [event.time for event in run.events if isinstance(event, WorkloadEvicted)] == [500_000]
    assert set(codes(why(run, 20), "pending")) == {"quota_in_use", "admission_blocked", "quota_holders"}
