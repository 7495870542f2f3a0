import json

import pytest
from typer.testing import CliRunner

from engine import dump_scenario, load_scenario, parse_scenario, preset_names, simulate, with_settings
from engine.analysis.comparing.settings import differing_settings
from engine.cli import app
from engine.scenario.checks.notes import unread_settings
from engine.scenario.editing.edits import QUEUES, with_values
from engine.scenario.editing.paths import get_setting
from engine.scenario.editing.switching import switched

YUNIKORN = """
duration: 1h
pools: [{name: p, initial: 4, resources: {cpu: 64, gpu: 8}}]
scheduler:
  kind: yunikorn
  node_sort: binpacking
  queues:
    - {path: root.a, guaranteed: {gpu: 8}, max: {gpu: 20}, max_applications: 9, properties: {preemption.delay: 1m}}
    - {path: root.org, guaranteed: {gpu: 16}, max: {gpu: 24}}
    - {path: root.org.a, guaranteed: {gpu: 12}}
    - {path: root.org.b}
jobs:
  - {name: many, queue: root.a, count: 30, resources: {cpu: 1, gpu: 1}}
  - {name: gang, queue: root.org.a, at: 10m, count: 3, resources: {cpu: 1, gpu: 4}, gang: {timeout: 5m}}
  - {name: stray, at: 20m, resources: {cpu: 1}}
actions: [{at: 30m, do: set_queue, queue: root.a, guaranteed: {gpu: 12}}]
sliders: [{path: "scheduler.queues[root.a].guaranteed.gpu", label: A, values: [4, 8]}]
"""
KUEUE = """
duration: 1h
pools:
  - {name: big, initial: 2, resources: {gpu: 8}, labels: {model: big}, taints: [gpu]}
  - {name: small, initial: 2, resources: {gpu: 4}, labels: {model: small}}
admission:
  kind: kueue
  fair_sharing: true
  flavors: [{name: big, node_labels: {model: big}, tolerations: [gpu]}, {name: small, node_labels: {model: small}}]
scheduler:
  queues:
    - path: root.lab.a
      reclaim_within_cohort: Any
      flavors: [{name: big, nominal_quota: {gpu: 8}}, {name: small, nominal_quota: {gpu: 4}}]
    - {path: root.lab.b, flavors: [{name: big, nominal_quota: {gpu: 8}, borrowing_limit: {gpu: 2}}]}
jobs: [{name: train, queue: root.lab.b, controller: Job, count: 2, resources: {gpu: 4}, workload_priority: 5}]
actions: [{at: 30m, do: set_queue, queue: root.lab.b, stop_policy: Hold}]
"""


def to_kueue(scenario):
    return switched(scenario, "admission.kind", "kueue").scenario


def to_yunikorn(scenario):
    return switched(scenario, "scheduler.kind", "yunikorn").scenario


def quota(scenario, path, field):
    return get_setting(scenario, f"scheduler.queues[{path}].{field}")


def gpus(scenario, at):
    queues = simulate(scenario).snapshot(at)["queues"]
    return {path: each["allocated"].get("gpu", 0) for path, each in queues.items()}


def test_guarantees_become_nominal_quotas_and_maxes_borrowing_limits_on_the_same_paths():
    kueue = to_kueue(parse_scenario(YUNIKORN))
    amounts = {
        path: [quota(kueue, path, f"{field}.gpu") for field in ("nominal_quota", "borrowing_limit")]
        for path in kueue.queue_tree()
    }
    assert amounts == {
        "root": [8, None],
        "root.a": [8, 12],
        "root.org": [4, 8],
        "root.org.a": [12, None],
        "root.org.b": [0, None],
        "root.default": [0, None],
    }
    assert (kueue.scheduler_kind, kueue.scheduler.scoring_strategy) == ("kube-scheduler", "MostAllocated")
    assert not list(unread_settings(kueue))
    assert not kueue.sliders


def test_the_same_work_runs_under_both_although_no_queue_has_quota_of_cpu():
    yunikorn = parse_scenario(YUNIKORN)
    assert gpus(to_kueue(yunikorn), 1500) == gpus(yunikorn, 1500)
    assert gpus(yunikorn, 1500)["root"] == 32
    assert simulate(to_kueue(yunikorn)).snapshot(1500)["jobs"]["stray"]["running"] == 1


def test_a_change_in_mid_run_is_translated_with_what_it_takes_from_the_root():
    changes = {each.queue: each.changes() for each in to_kueue(parse_scenario(YUNIKORN)).actions}
    assert changes == {
        "root.a": {"nominal_quota": {"gpu": 12}, "borrowing_limit": {"gpu": 8}},
        "root": {"nominal_quota": {"gpu": 4}},
    }


def test_what_has_no_equivalent_is_named_in_both_directions():
    gaps = " ".join(switched(parse_scenario(YUNIKORN), "admission.kind", "kueue").gaps)
    assert all(word in gaps for word in ("preemption.delay", "max applications", "gang timeout"))
    gaps = " ".join(switched(parse_scenario(KUEUE), "scheduler.kind", "yunikorn").gaps)
    assert all(word in gaps for word in ("fair sharing", "big and small", "root.lab.b at 30m"))


def test_under_yunikorn_a_workload_is_a_gang_on_the_nodes_of_its_flavor():
    yunikorn = to_yunikorn(parse_scenario(KUEUE))
    (job,) = yunikorn.jobs
    assert (bool(job.gang), job.priority, job.label_selector, job.tolerations) == (True, 5, {"model": "big"}, ("gpu",))
    assert [quota(yunikorn, "root.lab.b", each) for each in ("guaranteed.gpu", "max.gpu")] == [8, 10]
    assert quota(yunikorn, "root.lab.b", "properties") == {"preemption.policy": "fence"}
    assert gpus(yunikorn, 60)["root.lab.b"] == 8
    assert not list(unread_settings(yunikorn))


@pytest.mark.parametrize("source", [YUNIKORN, KUEUE, *preset_names()], ids=lambda source: source.strip()[:20])
def test_there_and_back_gives_the_same_scenario_even_through_a_file(source):
    scenario = parse_scenario(source) if "\n" in source else load_scenario(source)
    kind = scenario.admission.kind
    away = to_yunikorn(scenario) if kind == "kueue" else to_kueue(scenario)
    assert switched(parse_scenario(dump_scenario(away)), "admission.kind", kind).scenario == scenario


def test_the_way_from_kueue_to_yunikorn_may_lead_through_another_scheduler():
    kueue = parse_scenario(KUEUE)
    assert to_yunikorn(switched(kueue, "scheduler.kind", "ray").scenario) == to_yunikorn(kueue)


def test_edits_under_kueue_come_back_beside_what_was_set_aside():
    edited = with_settings(to_kueue(parse_scenario(YUNIKORN)), {"scheduler.queues[root.a].nominal_quota.gpu": 6})
    back = to_yunikorn(with_values(edited, {(*QUEUES, "root.a", "path"): "root.c"}))
    assert [quota(back, "root.c", each) for each in ("guaranteed.gpu", "max.gpu", "max_applications")] == [6, 18, 9]
    assert [each.queue for each in back.actions] == ["root.c"]


def test_a_guarantee_that_was_edited_under_yunikorn_is_shared_among_the_flavors():
    edited = with_settings(to_yunikorn(parse_scenario(KUEUE)), {"scheduler.queues[root.lab.a].guaranteed.gpu": 9})
    back = to_kueue(edited)
    assert [quota(back, "root.lab.a", f"flavors[{name}].nominal_quota.gpu") for name in ("big", "small")] == [6, 3]
    assert back.admission.fair_sharing


def test_the_command_compares_the_two_queue_by_queue_and_repeats_the_gaps(tmp_path):
    (tmp_path / "teams.yaml").write_text(YUNIKORN)
    result = CliRunner().invoke(app, ["compare", str(tmp_path / "teams.yaml"), "--switch", "Kueue", "--json"])
    data = json.loads(result.stdout)
    first, second = data["runs"]
    assert second["name"] == "Under Kueue"
    assert first["summary"]["queues"].keys() == second["summary"]["queues"].keys()
    assert any("preemption.delay" in note for note in data["notes"])
    assert CliRunner().invoke(app, ["compare", "three-teams", "--switch", "kueu"]).exit_code == 2


def test_an_autoscaling_ray_cluster_becomes_an_elastic_workload_and_still_does_its_work():
    yunikorn = parse_scenario("""
        pools: [{name: p, initial: 2, resources: {cpu: 16, memory: 64Gi}}]
        scheduler: {queues: [{path: root.a, guaranteed: {cpu: 8}}]}
        ray_clusters: [{name: ray, pools: [{name: cpu, max: 4}], jobs: [{name: work, count: 12, runtime: 5m}]}]
        jobs: [{name: ray-head, queue: root.a}, {name: ray-cpu, queue: root.a, resources: {cpu: 4}}]
    """)
    kueue = to_kueue(yunikorn)
    assert [(job.elastic, job.pod_by_pod) for job in kueue.jobs] == [(True, False), (False, False)]
    assert simulate(kueue).snapshot(1200)["jobs"]["work"]["completed"] == 12
    assert switched(kueue, "admission.kind", "none").scenario == yunikorn


def test_a_job_that_was_added_with_no_queue_under_yunikorn_still_runs_after_the_way_back():
    added = with_settings(to_yunikorn(parse_scenario(KUEUE)), {"jobs[1]": {"name": "late", "resources": {"gpu": 1}}})
    assert gpus(to_kueue(added), 60)["root.default"] == 1


def test_the_way_back_to_kueue_may_lead_through_another_scheduler():
    kueue = parse_scenario(KUEUE)
    assert to_kueue(switched(to_yunikorn(kueue), "scheduler.kind", "kube-scheduler").scenario) == kueue


def test_a_job_that_yunikorn_rejects_for_naming_a_parent_queue_waits_under_kueue():
    yunikorn = with_settings(parse_scenario(YUNIKORN), {"jobs[stray].queue": "root.org"})
    switch = switched(yunikorn, "admission.kind", "kueue")
    assert simulate(switch.scenario).snapshot(1500)["jobs"]["stray"]["held"] == 1
    assert any("stray" in gap for gap in switch.gaps)
    assert to_yunikorn(switch.scenario) == yunikorn


def test_an_earlier_change_in_mid_run_that_clashes_with_an_edit_does_not_bar_the_way_back():
    lending = {"at": "30m", "do": "set_queue", "queue": "root.lab.a", "lending_limit": {"gpu": 8}}
    queues = [{"path": f"root.lab.{name}", "nominal_quota": {"gpu": 8}} for name in "ab"]
    kueue = with_settings(parse_scenario(KUEUE), {"scheduler.queues": queues, "actions": [lending]})
    edited = with_settings(to_yunikorn(kueue), {"scheduler.queues[root.lab.a].guaranteed.gpu": 4})
    back = switched(edited, "admission.kind", "kueue")
    assert (quota(back.scenario, "root.lab.a", "nominal_quota.gpu"), back.scenario.actions) == (4, ())
    assert back.scenario.admission.fair_sharing
    assert any("mid-run" in each for each in back.changes)


def test_a_guarantee_that_was_lowered_below_a_lending_limit_takes_that_down_and_keeps_the_flavors():
    kueue = with_settings(parse_scenario(KUEUE), {"scheduler.queues[root.lab.b].flavors[big].lending_limit.gpu": 6})
    back = to_kueue(with_settings(to_yunikorn(kueue), {"scheduler.queues[root.lab.b].guaranteed.gpu": 4}))
    assert [quota(back, "root.lab.b", f"flavors[big].{each}.gpu") for each in ("nominal_quota", "lending_limit")] == [
        4,
        4,
    ]


def test_a_queue_that_stopped_reclaiming_under_yunikorn_comes_back_with_its_flavors():
    kueue = with_settings(parse_scenario(KUEUE), {"scheduler.queues[root.lab.a].borrow_within_cohort": "LowerPriority"})
    back = to_kueue(with_settings(to_yunikorn(kueue), {"scheduler.queues[root.lab.a].guaranteed.gpu": 0}))
    assert quota(back, "root.lab.a", "flavors[big].nominal_quota.gpu") == 0


def test_a_comparison_does_not_show_kueues_defaults_as_yunikorns_settings():
    kueue = parse_scenario(KUEUE)
    rows = {each.path: each.values for each in differing_settings([kueue, to_yunikorn(kueue)])}
    assert rows["scheduler.queues[root.lab.a].reclaim_within_cohort"] == ("Any", None)
