import pytest

from engine import ScenarioError, dump_scenario, parse_scenario, simulate, with_settings
from engine.scenario.edits import with_values
from engine.scenario.stand_ins import (
    Workload,
    accepted,
    stand_in_sentence,
    stand_in_workloads,
    standing,
    with_workload,
)
from tests.formats.importing.support import config, fixture, imported, jobs, pod, said

TWO_TEAMS = config(*(f"{{name: {name}, resources: {{guaranteed: {{nvidia.com/gpu: 8}}}}}}" for name in "ab"))
LAUNCHER = """
cluster_name: c
provider: {type: aws}
max_workers: 6
head_node_type: head
available_node_types:
  head: {node_config: {InstanceType: m5.large}, resources: {CPU: 0}, max_workers: 0}
  worker: {node_config: {InstanceType: m7zz.2xlarge}, max_workers: 6}
"""


def marks(scenario):
    return {each.path for each in standing(scenario)}


def test_stand_in_work_makes_a_queue_preempt_its_way_to_its_guarantee():
    run = simulate(imported(TWO_TEAMS).scenario)
    before, after = (snapshot["queues"] for snapshot in run.snapshots([299, 600]))
    assert before["root.a"]["allocated"]["gpu"] > 16
    assert after["root.b"]["allocated"]["gpu"] >= 8
    assert after["root.a"]["preempted"] > 0
    assert run.summary()["pending"] == 0


def test_stand_in_work_reaches_a_max_and_a_limit_on_applications():
    text = config("{name: a, resources: {max: {vcore: 12}}}", "{name: b, maxapplications: 1}")
    found = simulate(imported(text).scenario).snapshots([2400])[0]["queues"]
    assert found["root.b"]["pending"] > 0
    alone = simulate(imported(config("{name: a, resources: {max: {vcore: 12}}}")).scenario).snapshots([200])[0][
        "queues"
    ]
    assert (alone["root.a"]["allocated"]["cpu"], alone["root.a"]["pending"] > 0) == (12, True)


def test_stand_in_work_takes_a_pool_to_its_max_and_back_twice():
    scenario = imported(LAUNCHER).scenario
    run = simulate(scenario)
    pool = run.snapshots([run.duration])[0]["pools"]["worker"]
    assert (pool["launched"], pool["ready"]) == (12, 0)
    assert {"pools[worker].boot_time", "instance_types[m7zz.2xlarge].price_per_hour"} <= marks(scenario)


def test_a_child_template_is_shown_on_queues_below_it():
    assert {"root.tenants.stand-in-a", "root.batch"} <= {
        job.queue for job in imported(fixture("queues.yaml")).scenario.jobs
    }


def test_stand_in_nodes_hold_all_the_work_with_its_labels():
    result = imported(fixture("workloads.yaml"), pod(spec="nodeSelector: {disk: ssd}", requests="cpu: 90"))
    assert simulate(result.scenario).summary()["wait_max"] == 0
    assert jobs(result)["p"].label_selector == {"disk": "ssd"}


def test_where_no_imported_work_can_start_stand_in_work_shows_the_cluster():
    result = imported("sn,cpu_milli,memory_mib,gpu\nn,4000,1024,0\n", pod(requests="cpu: 8"))
    assert "never start: no node is large enough (p)" in said(result, "Does not add up")
    assert simulate(result.scenario).summary()["completed"] > 0


def test_marks_travel_in_the_file_and_outlast_other_changes():
    scenario = imported(TWO_TEAMS).scenario
    tuned = with_settings(parse_scenario(dump_scenario(scenario)), {"scheduler.queues[root.a].guaranteed.gpu": 4})
    assert stand_in_sentence(tuned) == (
        "These results rest on stand-ins, not on your own figures: nodes (stand-in); price per hour (stand-in); "
        "workload (root.a, root.b)."
    )


def test_a_mark_goes_when_its_value_changes_or_is_accepted():
    scenario = imported(TWO_TEAMS).scenario
    priced = with_settings(scenario, {"pools[stand-in].price_per_hour": 3})
    assert marks(scenario) - marks(priced) == {"pools[stand-in].price_per_hour"}
    assert stand_in_sentence(accepted(scenario, marks(scenario))) == ""


def test_a_new_name_is_no_replacement():
    renamed = with_values(imported(TWO_TEAMS).scenario, {("pools", 0, "name"): "gpu"})
    assert {"pools[gpu]", "pools[gpu].price_per_hour"} <= marks(renamed)


def test_marks_written_by_format_1_still_hold():
    stored = """
    pools: [{name: stand-in, resources: {cpu: 16, memory: 64Gi}, initial: 4, price_per_hour: 0.736}]
    stand_ins: {'pools[stand-in]': 191e4498, 'pools[stand-in].price_per_hour': 43531cff}
    """
    assert marks(parse_scenario(stored)) == {"pools[stand-in]", "pools[stand-in].price_per_hour"}


def test_a_queues_own_figures_replace_its_stand_in_work_alone():
    scenario = with_workload(imported(TWO_TEAMS).scenario, "root.a", Workload(12, 2, {"gpu": 1}, "10m"))
    (job,) = (job for job in scenario.jobs if job.queue == "root.a")
    assert (job.repeat.every, job.count, job.resources, job.runtime) == (300, 2, {"gpu": 1}, 600)
    assert list(stand_in_workloads(scenario)) == ["root.b"]
    with pytest.raises(ScenarioError, match="not a duration"):
        with_workload(scenario, "root.b", Workload(12, 2, {"gpu": 1}, "soon"))


def test_later_files_replace_the_stand_ins_that_they_answer():
    with_work = imported(
        pod(metadata="labels: {queue: root.a}", requests="cpu: 500"), into=imported(TWO_TEAMS).scenario
    )
    assert list(jobs(with_work)) == ["p"]
    assert simulate(with_work.scenario).summary()["running"] == 1
    with_nodes = imported("name,count,cpu\nbig,3,512\n", into=with_work.scenario).scenario
    assert marks(with_nodes) == {"pools[big].price_per_hour"}


def test_stand_in_nodes_suit_a_selector_that_is_written_with_spaces():
    scenario = imported("jobs: [{name: j, runtime: 1m, label_selector: {zone: 'in( x, y)'}}]", config("name: default"))
    assert [pool.labels for pool in scenario.scenario.pools] == [{"zone": "x"}]
