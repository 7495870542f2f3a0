from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import dump_scenario, load_scenario, parse_scenario, preset_names, with_settings
from engine.notation.errors import ScenarioError
from engine.registry import Feature
from engine.scenario.editing.edits import QUEUES, with_entry, with_values
from engine.scenario.editing.new_entries import new_job, new_pool, new_scenario
from engine.scenario.editing.removing import without_entry
from engine.scenario.editing.set_aside import read_set_aside
from engine.scenario.editing.switching import switched
from engine.scenario.editing.unused_labels import without_unused_labels
from engine.scenario.imported.stand_ins import marked, standing
from tests.strategies import scenarios

SYSTEMS = [
    *({"kind": kind} for kind in ("none", "karpenter", "cluster-autoscaler")),
    *({"kind": "ray", "version": version} for version in ("v2", "v1", "1.3", "1.0")),
    *({"kind": "vertex", "mode": mode} for mode in ("auto", "manual")),
    *({"scheduler": kind} for kind in ("ray", "yunikorn")),
]
AWKWARD = {
    "ray": """
        autoscaler: {kind: ray, upscaling_speed: 3, idle_timeout: 1m}
        pools:
          - {name: a, machine_type: m5.large, idle_timeout: 2m, initial: 25, max: 4}
          - {name: b, resources: {cpu: 1}, min: 2, max: 2, initial: 0}
        jobs: [{name: j, queue: team-a}, {name: k, queue: root.team-a}, {name: l, queue: "x y.z"}]
        actions: [{at: 1m, do: fail_node, node: b-1}, {at: 2m, do: scale, pool: a, to: 1}]
        sliders:
          - {path: "pools[b].boot_time", label: B, values: [1m, 2m]}
          - {path: autoscaler.idle_timeout, label: Timeout, values: [1m, 2m]}
          - {path: "actions[1].to", label: Size, values: [1, 2]}
          - {path: "actions[0].at", label: When, values: [1m, 2m]}
        expect: [{at: 1m, pools: {b: {ready: 0}}, queues: {team-a: {running: 1}}}]
    """,
    "karpenter": """
        autoscaler: {kind: karpenter}
        pools:
          - {name: p, requirements: [{key: karpenter.k8s.aws/instance-category, values: [m, g]}], limits: {gpu: 12}}
          - {name: q, machine_type: n1-standard-4, resources: {cpu: 3.5}, labels: {karpenter.sh/capacity-type: spot}}
        jobs: [{name: j, resources: {gpu: 2}, label_selector: {karpenter.sh/nodepool: p}}]
    """,
    "none": "{pools: [{name: p, resources: {cpu: 1}, limits: {cpu: 3}}], jobs: [{name: j}]}",
    "manual": """
        autoscaler: {kind: vertex, mode: manual}
        pools:
          - {name: p, machine_type: n1-standard-8, min: 1, max: 9,
             accelerator_type: NVIDIA_TESLA_T4, accelerator_count: 2}
        jobs: [{name: j}]
    """,
}
NAMES = [*preset_names(), *AWKWARD, "new"]


@cache
def start(name):
    if name in AWKWARD:
        scenario = parse_scenario(AWKWARD[name])
        return marked(scenario, [f"pools[{pool.name}]" for pool in scenario.pools])
    return new_scenario() if name == "new" else load_scenario(name)


def go(scenario, *systems):
    for system in systems:
        for setting, value in system.items():
            path = f"{setting}.kind" if setting in ("scheduler", "admission") else f"autoscaler.{setting}"
            scenario = switched(scenario, path, value).scenario
    return scenario


def possible(scenario, systems):
    """Ray clusters are pods, so a switch that would lead to Ray's scheduler is refused."""
    if not scenario.ray_clusters:
        return systems
    return [each for each in systems if each.get("scheduler") != "ray"]


def home(scenario):
    settings = scenario.autoscaler
    chosen = {"version": settings.version, "mode": settings.mode, "kind": settings.kind}
    return chosen | {"scheduler": scenario.scheduler.kind, "admission": scenario.admission.kind}


@pytest.mark.parametrize("name", NAMES)
def test_switching_to_any_system_and_back_gives_the_same_scenario(name):
    scenario = start(name)
    for system in possible(scenario, SYSTEMS):
        back = {setting: home(scenario)[setting] for setting in (*reversed(system), "admission")}
        assert go(scenario, system, back) == scenario, system


def unrelated_edits(scenario):
    job = ("ray_clusters", 0, "jobs", 0) if scenario.ray_clusters else ("jobs", 0)
    scenario = with_values(scenario, {("seed",): 7, ("pools", 0, "boot_time"): "3m", (*job, "count"): 3})
    scenario = with_values(scenario, {("pools", 0, "name"): "first", (*job, "name"): "work"})
    return with_entry(scenario, ("jobs",), {"name": "late", "at": "1m"})


ANY_START = st.sampled_from(NAMES).map(start) | st.tuples(
    st.sampled_from(["ray", "yunikorn"]), st.sampled_from(["none", "ray", "vertex", "karpenter", "cluster-autoscaler"])
).flatmap(lambda pair: scenarios(*pair))


@given(
    ANY_START,
    st.lists(st.sampled_from(SYSTEMS), min_size=1, max_size=3),
    st.lists(st.sampled_from(SYSTEMS), max_size=2),
)
def test_any_way_round_keeps_the_edits_made_on_it_and_changes_nothing_else(scenario, out, onwards):
    out, onwards = possible(scenario, out), possible(scenario, onwards)
    away = parse_scenario(dump_scenario(unrelated_edits(go(scenario, *out))))
    back = go(away, *onwards, home(scenario))
    if scenario.has(Feature.ADMISSION) and back.set_aside:
        # The job that grew under YuniKorn is no gang there. That alone is kept, for the next switch.
        record = read_set_aside(back.set_aside).translation
        assert back.set_aside.keys() == {"translation"}
        assert [(each.name, each.was, [*each.echo]) for each in record.entries] == [("work", {}, ["gang"])]
        back = with_values(back, {("set_aside",): None})
    assert back == unrelated_edits(scenario)


@pytest.mark.parametrize("name", AWKWARD)
def test_what_an_autoscaler_gets_does_not_depend_on_the_way_there(name):
    for target in SYSTEMS[:3]:
        direct = go(start(name), target)
        for other in (SYSTEMS[6], SYSTEMS[7]):
            assert go(start(name), other, target).pools == direct.pools


def test_a_value_set_under_the_other_autoscaler_stays_and_the_rest_returns():
    away = go(start("ray"), {"kind": "vertex"})
    back = go(with_values(away, {("pools", 0, "max"): 40}), {"kind": "ray"})
    assert back == marked(with_settings(start("ray"), {"pools[a].max": 40}), [])


def test_a_machine_picked_under_the_other_autoscaler_stays_without_the_labels_that_the_switch_gave():
    away = go(start("karpenter"), {"kind": "cluster-autoscaler"})
    edits = {
        ("pools", 0, "machine_type"): "g5.48xlarge",
        ("pools", 0, "resources"): None,
        ("pools", 0, "labels", "a"): "b",
    }
    pool = go(with_values(away, edits), {"kind": "karpenter"}).pools[0]
    assert (pool.machine_type, pool.labels, pool.max) == ("g5.48xlarge", {"a": "b"}, None)


def test_what_ray_1_0_set_aside_returns_beside_what_was_added_removed_and_renamed_meanwhile():
    old = go(start("ray"), {"version": "1.0"})
    assert [slider.path for slider in old.sliders] == ["autoscaler.idle_timeout", "actions[0].to"]
    old = with_values(without_entry(old, ("sliders", 0)), {("pools", 0, "name"): "b"})
    back = go(old, {"version": "v2"})
    assert [pool.name for pool in back.pools] == ["b", "b-2"]
    assert (back.actions[0].node, back.actions[1].pool) == ("b-2-1", "b")
    assert [slider.path for slider in back.sliders] == ["pools[b-2].boot_time", "actions[1].to", "actions[0].at"]
    assert (len(standing(back)), back.set_aside) == (2, {})


def test_rays_labels_become_queues_below_the_root_and_are_told():
    switch = switched(start("ray"), "scheduler.kind", "yunikorn")
    assert [job.queue for job in switch.scenario.jobs] == ["root.team-a-2", "root.team-a", "root.x-y.z"]
    plain = switched(
        parse_scenario("{autoscaler: {kind: ray}, jobs: [{name: j, queue: team-a}]}"), "autoscaler.kind", "none"
    )
    assert plain.scenario.leaf_queues() == ["root.team-a"]
    assert "team-a is now root.team-a" in plain.changes[0]
    assert switched(plain.scenario, "autoscaler.kind", "ray").restored == ["Queue root.team-a is team-a again."]


def test_a_limit_given_under_yunikorn_outlasts_a_visit_to_ray():
    limited = with_values(go(start("ray"), {"scheduler": "yunikorn"}), {(*QUEUES, "root.x-y.z", "max"): {"cpu": 2}})
    assert go(limited, {"scheduler": "ray"}, {"scheduler": "yunikorn"}).queue_tree()["root.x-y.z"].max == {"cpu": 2}


def test_a_switch_does_not_tell_again_what_an_earlier_one_changed():
    for system in ({"kind": "vertex"}, {"version": "1.0"}):
        assert switched(go(start("ray"), system), "scheduler.kind", "ray").changes == []


def test_a_made_up_pool_is_still_marked_once_it_has_been_adapted():
    assert len(standing(go(start("ray"), {"kind": "vertex"}))) == 2


def test_a_max_that_only_a_switch_gave_leaves_no_mark_after_another_figure_was_replaced():
    away = with_values(go(start("none"), {"kind": "vertex"}), {("pools", 0, "resources", "cpu"): 2})
    assert list(away.stand_ins) == ["pools[p].max"]
    assert go(away, {"kind": "none"}).stand_ins == {}


def test_an_unused_imported_label_does_not_travel_in_what_was_set_aside():
    imported = with_settings(start("ray"), {"pools[b].labels.owner": "someone", "imported_labels": ["owner"]})
    assert "someone" not in dump_scenario(without_unused_labels(go(imported, {"version": "1.0"})))


def test_a_malformed_set_aside_is_refused_by_name_when_it_is_needed():
    with pytest.raises(ScenarioError, match=r"set_aside\.pools.*delete set_aside"):
        switched(parse_scenario("set_aside: {pools: 3}"), "autoscaler.kind", "ray")


def test_the_new_scenario_takes_more_entries_and_can_be_emptied():
    scenario = new_scenario()
    assert with_entry(with_entry(scenario, ("pools",), new_pool(scenario)), ("jobs",), new_job(scenario))
    assert not without_entry(without_entry(scenario, ("pools", 0)), ("jobs", 0)).expect
