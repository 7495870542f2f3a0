import re

import pytest

from engine import ScenarioError, parse_scenario, with_settings
from engine.scenario.editing.paths import get_setting, parse_assignment, path_within

SCENARIO = parse_scenario("""
    pools: [{name: gpu.large, resources: {cpu: 8, gpu: 1}, max: 3}]
    scheduler: {queues: [{path: root.org.a, max: {gpu: 4, cpu: 8}}]}
    jobs: [{name: filler, queue: root.org.a}]
    actions: [{at: 1m, do: cancel, job: filler}]
""")


@pytest.mark.parametrize(
    ("assignment", "value"),
    [
        ("autoscaler.idle_timeout=90", "1m30s"),
        ("pools[gpu.large].max=12", 12),
        ("pools[gpu.large].max=null", None),
        ("pools[gpu.large].resources.memory=4Gi", "4Gi"),
        ("pools[gpu.large].resources[nvidia.com/gpu]=2", 2),
        ("jobs[filler].resources={gpu: 0.5}", {"gpu": 0.5}),
        ("jobs[filler].gang.timeout=1m", "1m"),
        ("scheduler.queues[root.org.a].properties[preemption.delay]=10s", "10s"),
        ("scheduler.queues[ROOT.org].guaranteed.gpu=2", 2),
        ("scheduler.queues[root.org.a].max.gpu=null", None),
        ("actions[0].at=2m", "2m"),
        ("name=a=b", "a=b"),
    ],
)
def test_a_path_sets_and_reads_one_value(assignment, value):
    path, given = parse_assignment(assignment)
    changed = with_settings(SCENARIO, {path: given})
    assert get_setting(changed, path) == value
    assert changed != SCENARIO


def test_setting_one_resource_keeps_the_others_even_where_they_are_the_default():
    changed = with_settings(SCENARIO, {"jobs[filler].resources.gpu": 1})
    assert changed.jobs[0].resources == {"cpu": 1, "gpu": 1}


def test_settings_that_are_valid_only_together_are_judged_together():
    changed = with_settings(SCENARIO, {"pools[gpu.large].min": 5, "pools[gpu.large].max": 5})
    assert changed.pools[0].initial_nodes == 5


def test_the_scheduler_follows_the_autoscaler_unless_it_is_named():
    assert with_settings(SCENARIO, {"autoscaler.kind": "ray"}).scheduler_kind == "ray"
    assert (
        with_settings(SCENARIO, {"autoscaler.kind": "ray", "scheduler.kind": "yunikorn"}).scheduler_kind == "yunikorn"
    )


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("pools[gpu.larg].max=1", 'pools has no entry "gpu.larg". Did you mean gpu.large?'),
        ("autoscaler.idle_timout=1", "Did you mean idle_timeout?"),
        ("autoscaler.idle_timout=null", "Did you mean idle_timeout?"),
        ("pools[gpu.large].max.nodes=1", "max is 3, which has no parts."),
        ("pools[gpu.large].max", "is not PATH=VALUE"),
        ("pools[.max=1", "is not PATH=VALUE"),
        ("seed=[", "seed: This is not valid YAML"),
    ],
)
def test_a_bad_assignment_says_what_is_wrong(assignment, message):
    with pytest.raises(ScenarioError, match=re.escape(message)):
        with_settings(SCENARIO, dict([parse_assignment(assignment)]))


@pytest.mark.parametrize("key", ["zone", "a.b/c", "a=b"])
def test_the_path_of_any_key_can_be_assigned_to(key):
    path, value = parse_assignment(f"{path_within('pools[gpu.large].labels', key)}=x")
    assert with_settings(SCENARIO, {path: value}).pools[0].labels == {key: "x"}


def test_the_position_after_a_lists_last_adds_an_entry():
    scenario = parse_scenario("pools: [{name: a, resources: {cpu: 1}}]")
    changed = with_settings(scenario, {"pools[1]": {"name": "b", "resources": {"cpu": 2}}})
    assert [pool.name for pool in changed.pools] == ["a", "b"]
