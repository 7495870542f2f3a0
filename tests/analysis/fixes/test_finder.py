"""Which fixes are offered. That they do what they say is in test_properties.py."""

import json

import pytest

from engine import load_scenario, simulate
from engine.analysis.answers import Explainer
from engine.analysis.fixes import find_fixes
from engine.analysis.fixes.candidates.by_reason import GeneralFixes
from engine.analysis.fixes.candidates.system_part import Fixes
from engine.analysis.fixes.proof import Prover
from engine.analysis.fixes.search import Search
from engine.analysis.fixes.situation import Situation
from engine.analysis.fixes.why_panel import explain_for_panel, stream_fixes_afresh
from engine.registry import parts as system_parts
from engine.scenario.checks.validation import to_data
from engine.simulation.reasons.choice import LoggedCause, Selection, ThisMany
from tests.analysis.answers.support import job, pool, queue, ray, run_of, why
from tests.analysis.answers.test_codes import REASONS
from tests.support import Mentions, descendants

KARPENTER, CLUSTER_AUTOSCALER = {"kind": "karpenter"}, {"kind": "cluster-autoscaler"}
FULL = {"pools": [pool(initial=2)], "duration": "10m"}
FILLER = job("filler", 8, queue="root.b")
OWNER = job(count=2, queue="root.a", at=10)


def fixes_by_code(run, at, name="j", about="job"):
    explanation = why(run, at, name, about)
    return dict(zip((answer.code for answer in explanation.answers), find_fixes(run, explanation), strict=True))


def offered(for_answer):
    return [fix.set for fix in for_answer.fixes]


def preempting(a=(), b=(), owner=(), filler=()):
    queues = [queue("root.a", 2) | dict(a), queue("root.b") | dict(b)]
    return FULL | {"queues": queues, "jobs": [FILLER | dict(filler), OWNER | dict(owner)]}


def properties(**values):
    return {"properties": {name.replace("_", "."): value for name, value in values.items()}}


# fmt: off
FOR_A_JOB = [
    ("queue_max", {"scheduler.queues[root.a].max.cpu": 7},
     FULL | {"queues": [queue("root.a", most=3)], "jobs": [job(count=7, queue="root.a")]}),
    ("queue_max", {"scheduler.queues[root.a.x].max.cpu": 5, "scheduler.queues[root.a].max.cpu": 5},
     FULL | {"queues": [queue("root.a", most=3), queue("root.a.x", most=2)], "jobs": [job(count=5, queue="root.a.x")]}),
    ("queue_max", {"actions[0].max.cpu": 5},
     FULL | {"jobs": [job(count=5, queue="root.a", at=10)],
             "actions": [{"at": 5, "do": "set_queue", "queue": "root.a", "max": {"cpu": 2}}]}),
    ("queue_max", {"scheduler.queues[root.a].max.memory": "3Gi"},
     {"pools": [{"name": "p", "resources": {"memory": "8Gi"}, "initial": 1}],
      "queues": [{"path": "root.a", "max": {"memory": "1Gi"}}],
      "jobs": [{"name": "j", "queue": "root.a", "count": 6, "resources": {"memory": "512Mi"}}]}),
    ("queue_max", {"scheduler.queues[root.a].max[example.com/fpga]": 2},
     {"pools": [{"name": "p", "resources": {"example.com/fpga": 4}, "initial": 1}],
      "queues": [{"path": "root.a", "max": {"example.com/fpga": 1}}],
      "jobs": [{"name": "j", "queue": "root.a", "count": 2, "resources": {"example.com/fpga": 1}}]}),
    ("max_applications", {"scheduler.queues[root.a].max_applications": 2},
     FULL | {"queues": [queue("root.a", max_applications=1)],
             "jobs": [job("first", queue="root.a"), job(queue="root.a", at=1)]}),
    ("never_fits", {"pools[p].resources.cpu": 6}, FULL | {"jobs": [job(cpu=6)]}),
    ("never_fits", {"pools[p].labels.zone": "b"}, FULL | {"jobs": [job(label_selector={"zone": "b"})]}),
    ("never_fits", {"jobs[j].tolerations": ["gpu"]}, {"pools": [pool(initial=1, taints=["gpu"])], "jobs": [job()]}),
    ("never_fits", {"jobs[j].placement_group": "PACK"},
     FULL | {"jobs": [job(count=5, placement_group="STRICT_PACK")], "scheduler": {"kind": "ray"}}),
    ("never_fits", {"pools[p].requirements": []},
     {"autoscaler": KARPENTER, "jobs": [{"name": "j", "resources": {"gpu": 1}}],
      "pools": [{"name": "p", "requirements": [{"key": "karpenter.k8s.aws/instance-family", "values": ["m5"]}]}]}),
    ("never_fits", {"pools": [{"name": "nodes", "resources": {"cpu": 2}, "initial": 1}]},
     {"pools": [], "jobs": [job(cpu=2)]}),
    ("fragmented", {"scheduler.node_sort": "binpacking"}, FULL | {"jobs": [job("small", 2), job(cpu=4, at=5)]}),
    ("gang_incomplete", {"jobs[j].gang": False}, FULL | {"jobs": [job(count=9, gang=True)]}),
    ("autoscaler_off", {"pools[p].initial": 3}, FULL | {"jobs": [job(count=11)]}),
    ("pool_max", {"pools[p].max": 5}, {"autoscaler": ray(), "pools": [pool(max=2)], "jobs": [job(count=18)]}),
    ("cluster_max", {"autoscaler.max_workers": 5},
     {"autoscaler": CLUSTER_AUTOSCALER | {"max_workers": 2}, "pools": [pool()], "jobs": [job(count=18)]}),
    ("pool_limits", {"pools[p].limits.cpu": 12},
     {"autoscaler": KARPENTER, "pools": [pool(limits={"cpu": 4})], "jobs": [job(count=12)]}),
    ("node_booting", {"pools[p].min": 2, "pools[p].initial": 0},
     {"autoscaler": ray(), "pools": [pool(boot_time="1m")], "jobs": [job(count=8, at=90)]}),
    ("node_booting", {"pools[p].min": 2, "pools[p].initial": 0, "autoscaler.enforce_node_group_min_size": True},
     {"autoscaler": CLUSTER_AUTOSCALER, "pools": [pool(boot_time="1m")], "jobs": [job(count=8, at=90)]}),
    ("node_booting", {"autoscaler.idle_timeout": "2m"},
     {"autoscaler": ray(idle_timeout=10), "pools": [pool(initial=2, boot_time="1m")], "jobs": [job(count=8, at=90)]}),
    ("launch_limit", {"autoscaler.upscaling_speed": 2},
     {"autoscaler": ray("1.3"), "pools": [pool(initial=5, boot_time="5m")], "jobs": [job(count=15, cpu=4)]}),
    ("no_guarantee", {"scheduler.queues[root.a].guaranteed.cpu": 2}, preempting(a={"guaranteed": None})),
    ("guarantee_met", {"scheduler.queues[root.a].guaranteed.cpu": 5}, preempting(owner={"count": 5})),
    ("preemption_delay", {"scheduler.queues[root.a].properties[preemption.delay]": "1m"},
     preempting(a=properties(preemption_delay="5m"))),
    ("cannot_preempt", {"jobs[j].can_preempt": True}, preempting(owner={"can_preempt": False})),
    ("fenced", {"scheduler.queues[root.a].properties[preemption.policy]": "default"},
     preempting(a=properties(preemption_policy="fence"))),
    ("victims_protected", {"scheduler.queues[root.b].guaranteed.cpu": 6}, preempting(b={"guaranteed": {"cpu": 8}})),
    ("victims_higher_priority", {"jobs[j].priority": 5}, preempting(filler={"priority": 5})),
    ("victim_leaving", {"jobs[filler].grace_period": "1m"}, preempting(filler={"grace_period": "5m"})),
]
FOR_A_POOL = [
    ("pool_min", {"pools[p].min": 0}, {"autoscaler": ray(idle_timeout=10), "pools": [pool(min=2)]}),
    ("idle_timer", {"autoscaler.idle_timeout": "1m"}, {"autoscaler": ray(), "pools": [pool(initial=2)]}),
    ("idle_timer", {"pools[p].idle_timeout": "1m"},
     {"autoscaler": ray(), "pools": [pool(initial=2, idle_timeout="9m")]}),
    ("idle_timer", {"pools[p].consolidate_after": "1m"},
     {"autoscaler": KARPENTER, "pools": [pool(initial=1, consolidate_after="9m")]}),
    ("idle_timer", {"autoscaler.scale_down_unneeded_time": "1m", "autoscaler.scale_down_delay_after_add": "1m"},
     {"autoscaler": CLUSTER_AUTOSCALER, "pools": [pool()], "jobs": [job(runtime=5)]}),
    ("stored_result", {"jobs[j].keeps_result": False},
     {"autoscaler": ray(), "pools": [pool()], "jobs": [job(runtime=5, keeps_result=True)]}),
    ("standing_request", {"actions[0].bundles": []},
     {"autoscaler": ray(idle_timeout=10), "pools": [pool()],
      "actions": [{"at": 0, "do": "request_resources", "bundles": [{"resources": {"cpu": 4}}]}]}),
    ("autoscaler_off", {"pools[p].initial": 1},
     {"pools": [pool(initial=3)], "jobs": [job(count=4)], "scheduler": {"node_sort": "binpacking"}}),
    ("autoscaler_off", {"autoscaler.scale_down_enabled": True},
     {"autoscaler": CLUSTER_AUTOSCALER | {"scale_down_enabled": False}, "pools": [pool(initial=1)]}),
    ("do_not_disrupt", {"pools[p].do_not_disrupt": False},
     {"autoscaler": KARPENTER, "pools": [pool(initial=1, do_not_disrupt=True)]}),
    ("only_when_empty", {"pools[p].consolidation_policy": "WhenEmptyOrUnderutilized"},
     {"autoscaler": KARPENTER, "pools": [pool(initial=2, consolidation_policy="WhenEmpty")], "jobs": [job(count=2)]}),
]
# fmt: on


@pytest.mark.parametrize(("code", "wanted", "parts"), FOR_A_JOB, ids=[code for code, *_ in FOR_A_JOB])
def test_a_pending_job_is_offered_the_smallest_change_that_starts_it(code, wanted, parts):
    assert wanted in offered(fixes_by_code(run_of(**parts), 100)[code])


@pytest.mark.parametrize(("code", "wanted", "parts"), FOR_A_POOL, ids=[code for code, *_ in FOR_A_POOL])
def test_a_pool_is_offered_the_smallest_change_that_lets_its_nodes_go(code, wanted, parts):
    assert wanted in offered(fixes_by_code(run_of(**parts), 100, "p", "pool")[code])


def test_every_code_has_candidates_or_says_why_not():
    tables = [(each.for_asks, each.for_nodes, each.no_setting_for) for each in (GeneralFixes, *system_parts(Fixes))]
    covered = {code for each in tables for table in each for code in table}
    choices = (LoggedCause, ThisMany, *descendants(Selection))
    codes = {kind.code for kind in REASONS}
    assert codes - {kind.code for kind in choices if hasattr(kind, "code")} == covered


def test_a_fix_says_what_it_gains_and_what_it_costs():
    run = run_of(pools=[pool(max=1, boot_time=60, price_per_hour=6)], autoscaler=ray(), jobs=[job(count=12)])
    (fix,) = fixes_by_code(run, "5m")["pool_max"].fixes
    assert fix.text == Mentions("pool p", "from 1 to 3", "8 tasks", "1m10s", "never", "$5.97 more", "No other job")
    assert fix.flags == "--set 'pools[p].max=3'"


def test_a_fix_says_who_pays_for_it():
    (fix,) = fixes_by_code(run_of(**preempting(a={"guaranteed": None})), 100)["no_guarantee"].fixes
    assert fix.others == Mentions("root.b", "2m20s longer", "2 more pods", "preempted", "2 more pods", "pending")


def test_an_obstacle_behind_the_first_is_removed_with_it():
    parts = {"pools": [pool(max=2)], "autoscaler": CLUSTER_AUTOSCALER, "queues": [queue("root.a", most=6)]}
    found = fixes_by_code(run_of(jobs=[job(count=12, queue="root.a")], **parts), 100)["queue_max"]
    assert offered(found) == [
        {"scheduler.queues[root.a].max.cpu": 12, "pools[p].max": 3},
        {"scheduler.queues[root.a].max.cpu": 8},
    ]


def test_a_change_is_not_left_out_of_a_fix_that_gains_far_less_without_it():
    best, *_ = fixes_by_code(simulate(load_scenario("three-teams")), "26m", "overnight-training")["queue_max"].fixes
    assert set(best.set) == {"scheduler.queues[root.research].max.gpu", "pools[large].max"}
    assert "start by 26m" in best.gain


def test_no_runs_go_on_combinations_when_single_changes_fill_the_list():
    run, moment = simulate(load_scenario("four-teams")), 140 * 60_000
    situation = Situation(run, moment, Explainer(run).queue("root", moment).answers)
    search = Search(situation, Prover(run, situation.goal()))
    runs = search.prover.runs_left
    assert [len(proof.proposal.candidates) for proof in search.proofs()] == [1, 1, 1, 1]
    assert runs - search.prover.runs_left == len(search.tried)


def test_a_change_that_would_get_work_dropped_is_not_offered():
    run = run_of(**preempting(a={"guaranteed": None}, filler={"on_preempt": "drop"}))
    for_answer = fixes_by_code(run, 100)["no_guarantee"]
    assert not for_answer.fixes
    assert for_answer.note == Mentions("CPU guarantee of root.a", "helps", "work is lost")


def test_nodes_do_not_go_at_the_price_of_work_that_comes_later():
    run = run_of(pools=[pool(initial=2)], jobs=[job(count=8, at="5m", runtime=60)], scheduler={"kind": "ray"})
    assert all(
        "pools[p].initial" not in each for each in offered(fixes_by_code(run, 100, "p", "pool")["autoscaler_off"])
    )
    assert not any(" to 0 nodes" in fix.change for fix in fixes_by_code(run, 100, "p", "pool")["autoscaler_off"].fixes)


def test_where_nothing_is_found_it_says_only_which_settings_were_tried():
    run = run_of(pools=[pool(max=1)], autoscaler=CLUSTER_AUTOSCALER, jobs=[job(count=4)])
    for_answer = fixes_by_code(run, 100, "p", "pool")["above_threshold"]
    assert for_answer.to_data() == {"fixes": [], "no_fix": for_answer.note}
    assert for_answer.note.startswith("None of the settings that were tried")
    assert all(name in for_answer.note for name in ("utilisation threshold", "unneeded time", "node sort policy"))
    assert "idle timeout" not in for_answer.note


def test_one_node_is_offered_a_fix_of_its_own():
    run = run_of(pools=[pool(initial=2)], autoscaler=ray(), jobs=[job()])
    idle = next(node for node in ("p-1", "p-2") if "idle_timer" in fixes_by_code(run, 100, node, "node"))
    assert fixes_by_code(run, 100, idle, "node")["idle_timer"].fixes[0].gain == Mentions(
        idle, "removed", "1m10s", "5m10s"
    )


def test_nested_tasks_are_fixed_through_the_job_that_submits_them():
    parent = job(children={"count": 8, "resources": {"cpu": 1}})
    run = run_of(pools=[pool(max=1)], autoscaler=ray(), jobs=[parent])
    assert offered(fixes_by_code(run, 100)["pool_max"]) == [{"pools[p].max": 2}]


def test_a_run_with_no_duration_is_fixed_past_its_end():
    run = simulate(run_of(pools=[pool(min=2, price_per_hour=6)], autoscaler=ray(), duration=None).scenario, "1m")
    (fix,) = fixes_by_code(run, "1m", "p", "pool")["pool_min"].fixes
    assert (fix.set, fix.gain) == ({"pools[p].min": 0}, Mentions("both nodes", "never", "$0.20 less"))


def test_the_background_task_gives_the_answers_each_fix_and_then_the_notes_as_json():
    run = run_of(**preempting(owner={"can_preempt": False}))
    question = {"kind": "job", "name": "j", "time": 100_000, "position": None}
    order = {"scenario": to_data(run.scenario), "question": question}
    *fixes, last = json.loads(json.dumps(list(stream_fixes_afresh(order))))
    found = fixes_by_code(run, 100)
    assert [answer["code"] for answer in explain_for_panel(run, question)["answers"]] == list(found)
    assert [each["fix"]["set"] for each in fixes] == offered(found["no_room"])
    assert last == {"notes": [for_answer.note for for_answer in found.values()], "verdict": ""}
