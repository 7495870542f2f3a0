import pytest

from engine import dump_scenario, parse_scenario, simulate
from engine.formats import found as reading
from engine.importing import files as importing
from engine.scenario.imported.stand_ins import standing
from tests.importing.support import config, fixture, imported, jobs, pod, queues, refusal, said

OPEN = """
name: Mine
pools: [{name: own, resources: {cpu: 4}, initial: 2}]
scheduler: {queues: [{path: root.batch, max: {cpu: 1}}, {path: root.kept, max: {memory: 1Gi}}]}
jobs: [{name: mine, queue: root.kept, runtime: 1m}]
actions: [{at: 30s, do: scale, pool: own, to: 3}]
expect: [{at: 1s, jobs: {mine: {running: 1}}}]
"""
NODE_POOL = "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: any}, spec: {template: {spec: {}}}}"


def test_a_scenario_file_alone_comes_back_as_it_is():
    assert imported(OPEN).scenario == parse_scenario(OPEN)


def test_a_misspelt_scenario_is_refused_by_file_line_and_field():
    assert "file1: line 5, job: There is no such field. Did you mean jobs?" in refusal(
        OPEN.replace("jobs: [", "job: [")
    )


def test_files_merge_into_the_open_scenario_by_name():
    result = imported(fixture("queues.yaml"), into=parse_scenario(OPEN))
    scenario = result.scenario
    assert (scenario.name, list(jobs(result)), len(scenario.actions), standing(scenario)) == ("Mine", ["mine"], 1, [])
    assert (queues(result)["root.batch"].max, queues(result)["root.kept"].max) == ({}, {"memory": 2**30})
    assert "snapshots" in said(result, "Ignored")
    assert imported(fixture("queues.yaml"), OPEN).scenario == scenario


def test_two_scenario_files_merge_with_the_later_one_counting():
    scenario = imported(OPEN, "pools: [{name: own, resources: {cpu: 9}}]\njobs: [{name: new}]").scenario
    assert (scenario.pools[0].resources, [job.name for job in scenario.jobs]) == ({"cpu": 9}, ["mine", "new"])


def test_another_autoscaler_replaces_the_open_ones_pools_and_what_points_at_them():
    ray = """
    autoscaler: {kind: ray, idle_timeout: 1m}
    pools: [{name: own, resources: {cpu: 4}}]
    jobs: [{name: mine, queue: Team A, runtime: 1m}]
    actions: [{at: 30s, do: scale, pool: own, to: 3}]
    """
    result = imported(NODE_POOL, into=parse_scenario(ray))
    assert ([pool.name for pool in result.scenario.pools], result.scenario.actions) == (["any"], ())
    assert "the scale action at 30s" in said(result, "Ignored")
    assert simulate(result.scenario).snapshots([600])[0]["jobs"]["mine"]["completed"] == 1


def test_the_order_of_files_does_not_matter():
    files = [fixture(name) for name in ("queues.yaml", "workloads.yaml", "trace.csv")]
    assert imported(*files).scenario == imported(*reversed(files)).scenario


def test_a_file_given_twice_is_read_once():
    assert list(jobs(imported(pod(), pod()))) == ["p"]


def test_work_for_a_parent_queue_goes_to_a_leaf():
    result = imported("queue,cpu,runtime\na,1,60\na.b,1,60\n")
    assert [job.queue for job in result.scenario.jobs] == ["root.a.default", "root.a.b"]
    assert simulate(result.scenario).summary()["completed"] == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"PK\x03\x04\x00\x00\xff\xfe", "not text"),
        (b"\x1f\x8b\x08\x00\x00\x00\xff\xfe", "gzipped, and is damaged"),
        (b"colour: blue\n", "Ray cluster launcher"),
        (b'{"kind": "List",\n "items": [', "line 2, items[0]: This is not valid JSON"),
        (b"partitions:\n\t- name: a\n", "indented with a tab"),
        (b"a: &a [x, x]\n" + b"".join(b"k%d: &a [*a, *a]\n" % n for n in range(40)), "aliases"),
        (b"kind: Pod\nspec: !!python/object/apply:os.getpid []\n", "line 2: This is not valid YAML"),
    ],
    ids=lambda _: "",
)
def test_a_file_that_cannot_be_read_is_named_among_several(content, message):
    text = refusal(config("{name: a}"), content)
    assert text.startswith("file2: ")
    assert message in text


def test_input_past_a_limit_is_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_ENTRIES", 2)
    assert "file1: line 6: An import takes at most 2 jobs" in refusal(pod("a") + pod("b") + pod("c"))
    monkeypatch.setattr(importing, "MAX_IMPORT_BYTES", 2**20)
    assert "at most 1 MiB" in refusal("#" * 2**19, "#" * 2**19 + "\n")


def test_awkward_names_survive_as_text():
    scenario = imported('name,runtime,cpu\n"=SUM(A1) <b>[x]</b>\n\x1b{y}: #",60,1\n').scenario
    assert parse_scenario(dump_scenario(scenario)).jobs[0].name == "=SUM(A1) <b>(x)</b> {y}: #"


def test_the_later_scenario_counts_even_where_it_gives_a_default():
    first, second = "{seed: 7, duration: 1h, autoscaler: {kind: ray}}", "{seed: 0, autoscaler: {kind: none}}"
    merged = imported(first, second).scenario
    assert (merged.seed, merged.autoscaler.kind, merged.duration) == (0, "none", 3600)


def test_daemon_sets_beside_the_open_scenarios_overhead_are_said_to_count_twice():
    into = parse_scenario("{pools: [{name: p}], autoscaler: {kind: karpenter, daemonset_overhead: {memory: 1Gi}}}")
    template = "{spec: {containers: [{resources: {requests: {cpu: 100m}}}]}}"
    daemon_set = f"{{apiVersion: apps/v1, kind: DaemonSet, metadata: {{name: d}}, spec: {{template: {template}}}}}"
    assert "daemonset_overhead" in said(imported(daemon_set, into=into), "Does not add up")
