import pytest

from engine import ScenarioError, dump_scenario, parse_scenario, simulate, with_settings
from engine.importing.files import File, import_files
from engine.scenario.editing.edits import with_values
from engine.scenario.editing.stand_in_jobs import ASKS, JOBS, RATE, RUNTIME, stand_in_rows, with_figures
from engine.scenario.imported.stand_ins import accepted, stand_in_sentence, standing
from tests.importing.support import config, fixture, imported, jobs, pod, said
from tests.support import Mentions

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
    assert {"pools[worker].boot_time", "pools[worker].resources"} <= marks(scenario)


def test_a_child_template_is_shown_on_queues_below_it():
    assert {"root.tenants.stand-in-a", "root.batch"} <= {
        job.queue for job in imported(fixture("queues.yaml")).scenario.jobs
    }


def test_stand_in_nodes_hold_all_the_work_with_its_labels():
    result = imported(fixture("workloads.yaml"), pod(spec="nodeSelector: {disk: ssd}", requests="cpu: 90"))
    assert simulate(result.scenario).summary()["wait_max"] == 0
    assert jobs(result)["p"].label_selector == {"disk": "ssd"}


def test_no_work_is_made_up_beside_work_that_cannot_start():
    result = imported("sn,cpu_milli,memory_mib,gpu\nn,4000,1024,0\n", pod(requests="cpu: 8"))
    assert said(result, "Does not add up") == Mentions("never start", "large enough", "(p)")
    assert list(jobs(result)) == ["p"]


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


@pytest.mark.parametrize(
    ("figure", "text", "setting", "value"),
    [
        (JOBS, "9", "repeat.times", 9),
        (RATE, "12", "repeat.every", 300),
        (ASKS, "2", "count", 2),
        ("resources.gpu", "0.5", "resources.gpu", 0.5),
        (RUNTIME, "7m", "runtime", 420),
    ],
)
@pytest.mark.parametrize("is_marked_as_a_whole", [False, True])
def test_changing_one_figure_changes_that_alone_and_the_others_stay_marked(
    figure, text, setting, value, is_marked_as_a_whole
):
    before = imported(TWO_TEAMS).scenario
    if is_marked_as_a_whole:
        before = accepted(before, [path for path in before.stand_ins if path.startswith("jobs") and "]." in path])
        before = parse_scenario(dump_scenario(before))  # Only a stored file has such marks.
    after = with_figures(before, "stand-in-a", {figure: text})
    assert after.jobs == with_settings(before, {f"jobs[stand-in-a].{setting}": value}).jobs
    row = stand_in_rows(parse_scenario(dump_scenario(after)))[0]
    assert (row.figures[figure], row.made_up) == (text, row.figures.keys() - {figure})
    assert "part of the workload (root.a)" in stand_in_sentence(after)


def test_a_change_made_elsewhere_leaves_the_other_figures_marked_too():
    scenario = with_settings(imported(TWO_TEAMS).scenario, {"jobs[stand-in-a].count": 2})
    assert {"jobs[stand-in-a].runtime", "jobs[stand-in-a].resources.gpu", "jobs[stand-in-b]"} <= marks(scenario)


def test_a_row_goes_when_all_its_figures_are_replaced_or_it_has_no_jobs():
    typed = {JOBS: "3", RATE: "6", ASKS: "1", RUNTIME: "1m to 2m", "resources.gpu": "3", "resources.cpu": "7"}
    scenario = with_figures(imported(TWO_TEAMS).scenario, "stand-in-a", typed)
    scenario = with_figures(scenario, "stand-in-b", {RATE: "0"})
    assert ([job.runtime.max for job in scenario.jobs], stand_in_rows(scenario)) == ([120], [])


def test_jobs_of_one_queue_have_a_row_each():
    before = imported(LAUNCHER + "  more: {node_config: {InstanceType: m5.large}}").scenario
    assert [row.title for row in stand_in_rows(before)] == ["stand-in-worker", "stand-in-more"]
    assert with_figures(before, "stand-in-more", {ASKS: "1"}).jobs[0] == before.jobs[0]


@pytest.mark.parametrize(
    ("figure", "text", "remedy"),
    [("resources.memory", "16", "16Gi"), (RUNTIME, "soon", "duration"), (RATE, "inf", "Use 0"), (JOBS, "x", "like 12")],
)
def test_a_figure_that_is_not_clear_is_refused_with_the_remedy(figure, text, remedy):
    with pytest.raises(ScenarioError, match=remedy):
        with_figures(imported(TWO_TEAMS).scenario, "stand-in-a", {figure: text})


def test_a_trace_that_a_gpu_pools_taint_shuts_out_is_told_so_and_can_be_given_its_tolerations():
    node = "{kind: Node, metadata: {name: n, labels: {pool: a100}}, spec: {taints: [{key: gpu, value: only}]}, "
    node += "status: {allocatable: {cpu: 8, nvidia.com/gpu: 8}}}\n"
    trace = "name,arrival,runtime,cpu,gpu\ntrain,0s,1m,1,1\nparse,0s,1m,1,0\n"
    files = [File("node", (node + pod(requests="nvidia.com/gpu: 1")).encode()), File("trace", trace.encode())]
    shut_out = import_files(files)
    assert "--tolerate a100" in said(shut_out, "Does not add up")
    given = import_files(files, tolerated=shut_out.tainted_pools)
    assert {name: job.tolerations for name, job in jobs(given).items()} == {
        "p": (),
        "train": ("gpu=only",),
        "parse": (),
    }
    assert simulate(given.scenario).summary()["completed"] == 1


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
