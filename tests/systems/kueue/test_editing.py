import pytest

from engine import ScenarioError, parse_scenario, simulate
from engine.analysis.acting import act, changed_settings
from engine.charts.queue_tree import tree_html
from engine.scenario.editing.drafts import Draft
from engine.scenario.editing.edits import QUEUES, with_entry, with_values
from engine.scenario.editing.new_entries import new_action, new_entry_in
from engine.scenario.editing.paths import get_setting
from engine.scenario.editing.removing import without_entry
from engine.scenario.editing.unused_labels import without_unused_labels
from engine.scenario.forms.blocks import Row
from engine.scenario.forms.form import Form
from engine.scenario.forms.system_part import queue_forms

SCENARIO = parse_scenario("""
duration: 10m
pools: [{name: p, initial: 1, resources: {gpu: 16}, labels: {model: big, owner: ann}}]
imported_labels: [model, owner]
admission: {kind: kueue, flavors: [{name: big, node_labels: {model: big}}, {name: "<b>"}]}
scheduler:
  queues:
    - path: root.lab.a
      flavors: [{name: big, nominal_quota: {gpu: 8}}]
      local_queues: [{name: main, namespace: x}, {name: main, namespace: y}]
    - {path: root.lab.b, nominal_quota: {gpu: 2}}
    - {path: root.other, is_cohort: true}
jobs:
  - {name: x, queue: root.lab.a, namespace: x, local_queue: main, resources: {gpu: 4}}
  - {name: y, queue: root.lab.a, namespace: y, local_queue: main, resources: {gpu: 8}}
actions: [{at: 9m, do: set_queue, queue: root.lab.a, flavors: [{name: big, nominal_quota: {gpu: 4}}]}]
sliders: [{path: "scheduler.queues[root.lab.a].flavors[big].nominal_quota.gpu", label: Big, values: [4, 8]}]
""")
A, B = (*QUEUES, "root.lab.a"), (*QUEUES, "root.lab.b")


def choose(scenario, address, label, value):
    rows = queue_forms(scenario).queue_form(Form(scenario, address, address[-1]))
    (one,) = [one for row in rows if isinstance(row, Row) for one in row.inputs if one.label == label]
    return one.apply(Draft(scenario), one.address, value).scenario


def test_a_renamed_flavor_is_followed_by_quotas_actions_and_sliders():
    renamed = with_values(SCENARIO, {("admission", "flavors", 0, "name"): "h100"})
    assert get_setting(renamed, renamed.sliders[0].path) == 8
    assert "[h100]" in renamed.sliders[0].path
    assert renamed.actions[0].flavors[0].name == "h100"


def test_a_renamed_local_queue_is_followed_only_by_the_jobs_of_its_namespace():
    renamed = with_values(SCENARIO, {(*A, "local_queues", 1, "name"): "gpu"})
    assert [job.local_queue for job in renamed.jobs] == ["main", "gpu"]


@pytest.mark.parametrize(
    ("address", "user"), [(("admission", "flavors", 0), "queue root.lab.a"), ((*A, "local_queues", 0), "job x")]
)
def test_what_is_in_use_cannot_be_removed(address, user):
    with pytest.raises(ScenarioError, match=user):
        without_entry(SCENARIO, address)


@pytest.mark.parametrize("address", [("admission", "flavors"), (*A, "local_queues"), (*A, "flavors")])
def test_a_new_entry_is_valid_and_can_be_removed_again(address):
    added = with_entry(SCENARIO, address, new_entry_in(SCENARIO, address))
    assert without_entry(added, (*address, 1 if address == (*A, "flavors") else 2)) == SCENARIO


def test_a_new_action_is_valid_and_can_take_over_the_flavors_of_its_queue():
    added = with_entry(SCENARIO, ("actions",), new_action(SCENARIO, "set_queue"))
    added = with_entry(added, ("actions", 1, "flavors"), new_entry_in(added, ("actions", 1, "flavors")))
    assert added.actions[1].flavors == SCENARIO.scheduler.queues[0].flavors


def test_a_queue_that_moves_to_another_cohort_takes_its_jobs_actions_and_sliders():
    moved = choose(SCENARIO, A, "Cohort", "root.other")
    assert {each.queue for each in (*moved.jobs, *moved.actions)} == {"root.other.a"}
    assert get_setting(moved, moved.sliders[0].path) == 8


def test_quota_without_a_flavor_goes_to_the_first_that_is_picked_and_comes_back():
    picked = choose(SCENARIO, B, "Flavors, in order", ["<b>", "big"])
    assert [each.nominal_quota for each in picked.scheduler.queues[1].flavors] == [{"gpu": 2}, {"gpu": 0}]
    assert choose(picked, B, "Flavors, in order", []) == SCENARIO
    assert "&lt;b&gt;" in tree_html(picked, "gpu")


def test_a_new_cluster_queue_can_borrow_in_the_flavors_of_its_neighbours():
    settings = queue_forms(SCENARIO).new_queues(SCENARIO, "root.lab.c")["Add a ClusterQueue"]
    added = with_entry(SCENARIO, QUEUES, {"path": "root.lab.c", **settings})
    assert added.quotas.of_tree(added.queue_tree())["root.lab.c"] == ({"gpu": 0}, {"gpu": 8})


def test_a_link_keeps_the_imported_labels_that_a_flavor_selects():
    assert without_unused_labels(SCENARIO).pools[0].labels == {"model": "big"}


@pytest.mark.parametrize(
    ("title", "value", "running"),
    [("Nominal quota", {"gpu": 12}, [1, 1]), ("LocalQueue x/main", "HoldAndDrain", [0, 1])],
)
def test_acting_in_mid_run_changes_a_quota_or_a_stop_policy(title, value, running):
    queue = SCENARIO.scheduler.queues[0]
    (setting,) = [each for each in queue_forms(SCENARIO).changeable(queue, is_leaf=True) if each.title == title]
    action = {"do": "set_queue", "queue": queue.path, **changed_settings(queue, {setting.location: value})}
    run = simulate(act(simulate(SCENARIO), 60_000, "actions", action))
    assert [[each["running"] for each in run.snapshot(at)["jobs"].values()] for at in (60, 120)] == [[1, 0], running]
