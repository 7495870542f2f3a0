import pytest

from engine.notation.errors import ScenarioError
from engine.scenario.editing.drafts import Draft, Edit
from engine.scenario.editing.edits import QUEUES, value_at, with_entry, with_values
from engine.scenario.editing.new_entries import NEW_SLIDER, action_targets, copy_of_job, new_action, new_job, new_pool
from engine.scenario.editing.removing import without_entry
from engine.scenario.model.actions import ACTIONS
from engine.scenario.storing.files import dump_scenario, load_preset, parse_scenario, preset_names

SCENARIO = parse_scenario("""
sliders:
  - {path: "pools[big].max", label: Nodes, values: [4, 8]}
  - {path: "scheduler.queues[root.team.a].max.gpu", label: Limit, values: [10, 20]}
  - {path: "jobs[train].count", label: Asks, values: [1, 2]}
  - {path: "actions[1].to", label: Size, values: [1, 2]}
pools:
  - {name: big, resources: {gpu: 8}, max: 4}
  - {name: spare, resources: {gpu: 1}}
  - {name: big-2, resources: {gpu: 8}}
scheduler:
  queues:
    - {path: root.team.a, guaranteed: {gpu: 5}, max: {gpu: 10}}
    - {path: root.teams}
jobs:
  - {name: train, queue: root.team.a}
  - {name: stray}
actions:
  - {at: 1m, do: cancel, job: train}
  - {at: 2m, do: scale, pool: big, to: 2}
  - {at: 3m, do: fail_node, node: big-2}
  - {at: 3m, do: fail_node, node: big-2-1}
  - {at: 4m, do: set_queue, queue: root.team.a, max_applications: 3}
expect:
  - at: 5m
    pools: {big: {ready: 1}, spare: {ready: 0}}
    queues: {root.team.a: {running: 0}}
    jobs: {train: {running: 0}}
""")
GUARANTEE = (*QUEUES, "root.team.a", "guaranteed", "gpu")
MAX = (*QUEUES, "root.team.a", "max", "gpu")


def after(*edits):
    draft = Draft(SCENARIO)
    for address, typed in edits:
        draft = draft.edited(address, Edit("An input", typed))
    return draft


def test_renaming_a_pool_carries_its_references_and_no_others():
    renamed = with_values(SCENARIO, {("pools", 0, "name"): "large"})
    assert renamed.sliders[0].path == "pools[large].max"
    assert (renamed.actions[1].pool, renamed.actions[2].node, renamed.actions[3].node) == (
        "large",
        "large-2",
        "big-2-1",
    )
    assert list(renamed.expect[0].pools) == ["large", "spare"]


def test_renaming_a_job_carries_its_references():
    renamed = with_values(SCENARIO, {("jobs", 0, "name"): "tune"})
    assert renamed == parse_scenario(dump_scenario(SCENARIO).replace("train", "tune"))


def test_renaming_an_implied_parent_carries_its_children_but_not_a_queue_that_starts_alike():
    renamed = with_values(SCENARIO, {(*QUEUES, "root.team", "path"): "root.Lab"})
    assert list(renamed.queue_tree()) == ["root", "root.lab", "root.lab.a", "root.teams", "root.default"]
    assert "root.team." not in dump_scenario(renamed)


def test_renaming_the_default_queue_lists_it():
    assert with_values(SCENARIO, {(*QUEUES, "root.default", "path"): "root.misc"}).jobs[1].queue == "root.misc"


def test_renaming_never_merges_two_queues():
    with pytest.raises(ScenarioError, match="another queue's path"):
        with_values(SCENARIO, {(*QUEUES, "root.teams", "path"): "root.team"})


@pytest.mark.parametrize(
    ("address", "users"),
    [
        (("pools", 0), 'the scale action at 2m, the fail_node action at 3m, the slider "Nodes"'),
        (("jobs", 0), 'the cancel action at 1m, the slider "Asks"'),
        ((*QUEUES, "root.team"), "queue root.team.a, job train"),
        ((*QUEUES, "root.default"), "job stray"),
        (("actions", 1), 'the slider "Size"'),
    ],
)
def test_removing_what_is_in_use_names_its_users(address, users):
    with pytest.raises(ScenarioError, match=f"still used by {users}"):
        without_entry(SCENARIO, address)


def test_removing_an_entry_drops_what_was_expected_of_it():
    assert list(without_entry(SCENARIO, ("pools", 1)).expect[0].pools) == ["big"]


def test_a_slider_that_picks_by_position_follows_its_entry():
    assert without_entry(SCENARIO, ("actions", 0)).sliders[3].path == "actions[0].to"


def test_adding_a_resource_keeps_the_default_ones():
    assert with_values(SCENARIO, {("jobs", 1, "resources", "gpu"): "2"}).jobs[1].resources == {"cpu": 1, "gpu": 2}


def test_the_jobs_of_an_application_change_queue_and_repeats_together():
    scenario = parse_scenario("""
        scheduler: {queues: [{path: root.a}]}
        jobs:
          - {name: driver, application: etl, repeat: &twice {every: 1m, times: 2}}
          - {name: executors, application: etl, repeat: *twice}
          - {name: other, repeat: *twice}
    """)
    jobs = with_values(scenario, {("jobs", 0, "repeat", "every"): "1h", ("jobs", 0, "queue"): "root.a"}).jobs
    assert [(job.queue, job.repeat.every) for job in jobs] == [("root.a", 3600)] * 2 + [("root.default", 60)]


@pytest.mark.parametrize("preset", preset_names())
def test_every_kind_of_new_entry_is_valid(preset):
    scenario = load_preset(preset)
    entries = [("sliders", NEW_SLIDER), ("jobs", new_job(scenario))]
    entries += [] if scenario.autoscaler.version == "1.0" else [("pools", new_pool(scenario))]  # It has one pool.
    entries += [("jobs", copy_of_job(scenario, job)) for job in scenario.jobs]
    entries += [
        ("actions", new_action(scenario, verb)) for verb in ACTIONS if all(action_targets(scenario, verb).values())
    ]
    for where, entry in entries:
        assert len(getattr(with_entry(scenario, (where,), entry), where)) == len(getattr(scenario, where)) + 1


def test_a_refused_edit_leaves_the_scenario_alone_and_says_where_the_fault_is():
    draft = after((GUARANTEE, "20"))
    assert draft.scenario == SCENARIO
    assert [problem.location for problem in draft.refused[GUARANTEE].problems] == [GUARANTEE]


def test_a_refused_edit_goes_through_once_another_makes_room():
    draft = after((GUARANTEE, "20"), (MAX, "30"))
    assert not draft.refused
    assert (value_at(draft.scenario, GUARANTEE), value_at(draft.scenario, MAX)) == (20, 30)


def test_edits_that_are_valid_only_together_get_past_an_unrelated_bad_one():
    draft = after((("seed",), "x"), (("jobs", 1, "repeat"), {"every": "1m"}), (("duration",), "1h"))
    assert list(draft.refused) == [("seed",)]
    assert draft.scenario.jobs[1].repeat.every == 60


def test_a_refused_edit_stays_with_its_entry_when_an_earlier_one_is_removed():
    draft = after((("pools", 1, "min"), "x"), (("pools", 2, "min"), "y")).removed(("pools", 1))
    assert {address: edit.typed for address, edit in draft.refused.items()} == {("pools", 1, "min"): "y"}


def test_switching_a_group_off_forgets_the_refused_edits_inside_it():
    repeat = ("jobs", 1, "repeat")
    assert not after((repeat, {"every": "1m", "times": 2}), ((*repeat, "every"), "x"), (repeat, None)).refused


def test_two_pools_can_swap_names():
    draft = after((("pools", 0, "name"), "spare"), (("pools", 1, "name"), "big"))
    assert [pool.name for pool in draft.scenario.pools] == ["spare", "big", "big-2"]
    assert draft.scenario.actions[1].pool == "spare"
    assert draft.scenario.expect[0].pools == {"spare": {"ready": 1}, "big": {"ready": 0}}
