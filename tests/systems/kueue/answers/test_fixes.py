"""Which fixes are offered under Kueue, and that they do what they say."""

import pytest

from engine.analysis.fixes import find_fixes
from tests.analysis.answers.support import why
from tests.analysis.fixes.test_properties import check_asks_start
from tests.support import Mentions
from tests.systems.kueue.answers.support import MODELS, NODE, by_flavor, job, lent_out, queue, run_of
from tests.systems.kueue.answers.test_answers import HELD, NOT_PREEMPTING, SMALL_NODE, alone

A, B = "scheduler.queues[root.all.a]", "scheduler.queues[root.all.b]"
FULL = [NODE | {"resources": {"gpu": 8}}]
FUNGIBLE = {
    # Queue b borrows all the A100s although it has T4s of its own.
    "queues": [by_flavor("a", a100=4), by_flavor("b", a100=0, t4=4)],
    "jobs": [job("any", "b", 4), job("j", "a", 3, 10)],
    "flavors": MODELS["flavors"],
    "pools": [each | {"resources": {"gpu": 4}} for each in MODELS["pools"]],
}


def held(code, index=0):
    return [fields for each, _, fields in HELD if each == code][index]


def fixes(fields, at=30):
    run = run_of(**fields)
    return list({fix.flags: fix for each in find_fixes(run, why(run, at)) for fix in each.fixes}.values())


# fmt: off
OFFERED = [
    ({f"{A}.reclaim_within_cohort": "Any"}, lent_out(pools=FULL)),
    ({f"{A}.nominal_quota.gpu": 7}, lent_out()),
    ({f"{A}.borrowing_limit.gpu": 2},
     {"queues": [queue("a", 1, borrowing_limit={"gpu": 1}), queue("b")], "jobs": [job("j", "a", 3)]}),
    ({f"{B}.lending_limit.gpu": 2}, held("quota_in_use", 1)),
    ({"scheduler.queues[root.a].nominal_quota.gpu": 3, "scheduler.queues[root.b].nominal_quota.gpu": 3},
     alone() | {"queues": [queue("root.a", 2), queue("root.b", 4)]}),
    ({"actions[0].flavors[t4].nominal_quota.gpu": 3},
     {"queues": [by_flavor("a", t4=4)], "jobs": [job("j", "a", 3, 10)], **MODELS,
      "actions": [{"at": 5, "do": "set_queue", "queue": "root.all.a", "flavors": by_flavor("a", t4=1)["flavors"]}]}),
    ({f"{A}.flavors[1]": {"name": "t4", "nominal_quota": {"gpu": 0}}},
     {"queues": [by_flavor("a", a100=2), by_flavor("b", t4=4)], "jobs": [job("j", "a", 3)], **MODELS}),
    ({f"{A}.flavors": by_flavor("a", t4=4, a100=4)["flavors"]},
     {"queues": [by_flavor("a", a100=4, t4=4)], "jobs": [job("j", "a", 3)], **MODELS, "pools": MODELS["pools"][1:]}),
    ({"scheduler.queues[root.a].queueing_strategy": "BestEffortFIFO"}, held("behind_head")),
    ({f"{B}.queueing_strategy": "BestEffortFIFO"}, held("quota_booked")),
    ({"scheduler.queues[root.a].stop_policy": "None"}, held("queue_stopped")),
    ({"scheduler.queues[root.a].local_queues[0].stop_policy": "None"}, held("queue_stopped", 1)),
    ({"scheduler.queues[root.a].namespaces": ["ml", "default"]}, held("namespace_not_selected")),
    ({"admission.flavors[0]": {"name": "gone"}}, held("queue_inactive")),
    ({"admission.block_admission": False}, held("admission_blocked") | {"pools": [NODE], "jobs": [
        job("first", "root.a", 1, label_selector={"no": "node"}), job("j", "root.a", 3, 5)]}),
    ({"jobs[j].tolerations": ["spot=true"]},
     held("no_flavor_matches") | {"pools": [NODE | {"labels": {"model": "a100"}}]}),
    ({"jobs[j].workload_priority": 6}, NOT_PREEMPTING[1][1] | {"pools": FULL}),
    ({f"{A}.weight": 2}, NOT_PREEMPTING[6][1] | {"pools": [NODE | {"resources": {"gpu": 4}}]}),
    ({f"{B}.when_can_borrow": "TryNextFlavor"}, FUNGIBLE),
    ({"pools[p].initial": 2}, held("requeue_backoff")),
]
# fmt: on


@pytest.mark.parametrize(("settings", "fields"), OFFERED)
def test_the_smallest_change_that_starts_the_workload_is_offered_and_has_its_stated_effect(settings, fields):
    (fix,) = (each for each in fixes(fields) if each.set == settings)
    check_asks_start(run_of(**fields), fix, "j", 30_000)


def test_reclaiming_says_who_loses_and_more_quota_alone_is_no_fix_on_full_nodes():
    found = {tuple(fix.set): fix for fix in fixes(lent_out(pools=FULL))}
    assert found[f"{A}.reclaim_within_cohort",].others == Mentions("root.all.b", "8 more pods", "preempted")
    assert (f"{A}.nominal_quota.gpu",) not in found


def test_pods_that_start_only_to_be_evicted_for_want_of_the_rest_are_no_gain():
    fields = alone(pools=SMALL_NODE, pods_ready_timeout=20, backoff_limit_count=0)
    assert all("admission.backoff_limit_count" not in fix.set for fix in fixes(fields))


def test_a_workload_that_was_preempted_has_fixes_too():
    jobs = [job("j", "b", 6, grace_period=60), job("owner", "a", 4, 10)]
    fields = {"queues": [queue("a", reclaim_within_cohort="Any"), queue("b")], "jobs": jobs}
    gains = {tuple(fix.set.items()): fix.gain for fix in fixes(fields)}
    assert gains[((f"{B}.nominal_quota.gpu", 6),)] == Mentions("all 6 pods", "never")
