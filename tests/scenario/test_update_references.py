import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.notation.errors import ScenarioError
from engine.notation.yaml_text import read_yaml
from engine.scenario.checks.validation import from_data
from engine.scenario.editing.drafts import Draft, Edit
from engine.scenario.editing.edits import QUEUES, with_values
from engine.scenario.editing.removing import removed_with, without_entry
from engine.scenario.imported.stand_ins import marked, standing
from engine.scenario.storing.files import dump_scenario, parse_scenario

NAMES = {"POOL": "blue", "TYPE": "mine", "JOB": "train", "TEAM": "root.team"}
ADDRESSES = {
    "POOL": ("pools", 0, "name"),
    "TYPE": ("instance_types", 0, "name"),
    "JOB": ("jobs", 0, "name"),
    "TEAM": (*QUEUES, "root.team", "path"),
}
BASE = """
autoscaler: {kind: karpenter}
instance_types: [{name: TYPE, resources: {cpu: 4}, price_per_hour: 1}]
pools: [{name: POOL}, {name: other, requirements: [{key: kubernetes.io/os, values: [linux]}]}]
scheduler: {queues: [{path: TEAM.a}, {path: root.teams}]}
jobs: [{name: JOB}, {name: idle}]
"""
BY_POOL, BY_TYPE = "karpenter.sh/nodepool", "node.kubernetes.io/instance-type"


def slider(path, values):
    return "sliders", f"{{path: '{path}', label: Try, values: {values}}}", "slider"


# The list that each goes in, the entry, and a word by which a refusal names it. Expectations go with their entry.
REFERENCES = [
    ("actions", "{at: 1m, do: scale, pool: POOL, to: 1}", "scale action"),
    ("actions", "{at: 1m, do: fail_node, node: POOL-1}", "fail_node action"),
    ("actions", "{at: 1m, do: interrupt, node: POOL-2}", "interrupt action"),
    ("actions", "{at: 1m, do: never_join, pool: POOL}", "never_join action"),
    ("actions", "{at: 1m, do: no_capacity, pool: other, lasts: 1m, instance_types: [m5.large, TYPE]}", "no_capacity"),
    ("actions", "{at: 1m, do: cancel, job: JOB}", "cancel action"),
    ("actions", "{at: 1m, do: set_queue, queue: TEAM, max: {cpu: 1}}", "set_queue action"),
    ("jobs", f"{{name: a, label_selector: {{{BY_POOL}: POOL}}}}", "job a"),
    ("jobs", f"{{name: b, label_selector: {{{BY_POOL}: '!in(other,POOL)'}}}}", "job b"),
    ("jobs", f"{{name: c, label_selector: {{{BY_TYPE}: '!TYPE'}}}}", "job c"),
    ("jobs", "{name: d, queue: TEAM.a}", "job d"),
    ("pools", "{name: e, machine_type: TYPE}", "pool e"),
    ("pools", f"{{name: f, requirements: [{{key: {BY_TYPE}, operator: NotIn, values: [TYPE]}}]}}", "pool f"),
    ("pools", f"{{name: g, resources: {{cpu: 1}}, labels: {{{BY_TYPE}: TYPE}}}}", "pool g"),
    slider("pools[POOL].max", "[1, 2]"),
    slider("instance_types[TYPE].price_per_hour", "[1, 2]"),
    slider("pools[other].machine_type", "[TYPE, m5.large]"),
    slider("autoscaler.head_machine_type", "[TYPE, m5.large]"),
    slider("jobs[JOB].count", "[1, 2]"),
    slider("jobs[idle].queue", "[TEAM.a, root.teams]"),
    slider(f"jobs[idle].label_selector[{BY_POOL}]", "[POOL, other]"),
    slider("scheduler.queues[TEAM].max.cpu", "[1, 2]"),
    ("expect", "{at: 1m, pools: {POOL: {ready: 0}}}", None),
    ("expect", "{at: 2m, jobs: {JOB: {running: 0}}}", None),
    ("expect", "{at: 3m, queues: {TEAM: {running: 0}, TEAM.a: {running: 0}}}", None),
    ("expect", "{summary: {queues: {TEAM: {wait_p95: {max: 5m}}}}}", None),
    ("expect", "{summary: {'queues[TEAM].wait_p95': {max: 5m}}}", None),
]
SOME_REFERENCES = st.lists(st.sampled_from(REFERENCES), unique=True, min_size=2, max_size=14).filter(
    lambda chosen: sum(where == "sliders" for where, _, _ in chosen) <= 4
)


def build(references, **names):
    def spelt(text):
        return read_yaml(re.sub("|".join(NAMES), lambda word: (NAMES | names)[word[0]], text))

    data = spelt(BASE)
    for where, entry, _ in references:
        data.setdefault(where, []).append(spelt(entry))
    scenario = from_data(data)
    paths = [f"{kind}[{each.name}]" for kind in ("pools", "jobs", "instance_types") for each in getattr(scenario, kind)]
    return marked(scenario, paths)


def check_renaming(references, word):
    new = "root.lab.north" if word == "TEAM" else "renamed"
    assert with_values(build(references), {ADDRESSES[word]: new}) == build(references, **{word: new})


def check_removal(references, word):
    scenario, address = build(references), ADDRESSES[word][:-1]
    using = [user for _, entry, user in references if word in entry and user]
    if word == "TEAM":
        using.append("queue root.team.a")
    if not using:
        assert NAMES[word] not in dump_scenario(without_entry(scenario, address))
        assert len(removed_with(scenario, address)) == sum(word in entry for _, entry, _ in references)
        return
    with pytest.raises(ScenarioError, match="is still used by") as refusal:
        without_entry(scenario, address)
    assert all(user in str(refusal.value) for user in using) or re.search(r"and \d+ more", str(refusal.value))


@pytest.mark.parametrize("reference", REFERENCES, ids=lambda reference: reference[1])
def test_each_kind_of_reference_follows_a_rename_and_is_named_by_a_removal(reference):
    word = next(word for word in NAMES if word in reference[1])
    check_renaming([reference], word)
    check_removal([reference], word)


@given(SOME_REFERENCES, st.sampled_from(list(NAMES)))
def test_a_rename_gives_the_scenario_that_was_written_with_the_new_name(references, word):
    check_renaming(references, word)


@given(SOME_REFERENCES, st.sampled_from(list(NAMES)))
def test_a_removal_names_all_that_refers_to_the_entry_or_leaves_no_trace_of_it(references, word):
    check_removal(references, word)


@pytest.mark.parametrize("reference", [each for each in REFERENCES if re.search(r"TEAM(?!\.)", each[1])])
def test_an_implied_parent_that_is_in_use_outlasts_its_last_child(reference):
    scenario, child = build([reference]), (*QUEUES, "root.team.a")
    assert "root.team" in without_entry(scenario, child).queue_tree()
    assert "root.team" in with_values(scenario, {(*child, "path"): "root.a"}).queue_tree()


def test_an_implied_parent_that_nothing_uses_goes_with_its_last_child():
    assert "root.team" not in without_entry(build([]), (*QUEUES, "root.team.a")).queue_tree()


def test_a_name_that_would_change_a_selectors_meaning_is_refused():
    with pytest.raises(ScenarioError, match="label selector of job b"):
        with_values(build(REFERENCES[8:9]), {ADDRESSES["POOL"]: "a,b"})


def test_a_requirement_on_a_family_that_would_be_lost_is_named():
    family = ("pools", "{name: h, requirements: [{key: karpenter.k8s.aws/instance-family, values: [m5, z9]}]}", "")
    scenario = build([family], TYPE="z9.large")
    assert standing(with_values(scenario, {ADDRESSES["TYPE"]: "z9.xlarge"}))
    with pytest.raises(ScenarioError, match="requirement of pool h"):
        with_values(scenario, {ADDRESSES["TYPE"]: "z8.large"})
    with pytest.raises(ScenarioError, match="requirement of pool h"):
        without_entry(scenario, ("instance_types", 0))


def test_a_type_that_replaces_a_built_in_one_can_go_while_it_is_used():
    scenario = build(REFERENCES[11:12], TYPE="m5.large")
    assert without_entry(scenario, ("instance_types", 0)).pools[-1].machine_type == "m5.large"


def test_a_slider_on_a_budget_follows_its_row_and_keeps_it():
    scenario = parse_scenario("""
        autoscaler: {kind: karpenter}
        pools: [{name: p, budgets: [{nodes: 1}, {nodes: 2}]}]
        sliders: [{path: "pools[p].budgets[1].nodes", label: Budget, values: [1, 2]}]
    """)
    assert without_entry(scenario, ("pools", 0, "budgets", 0)).sliders[0].path == "pools[p].budgets[0].nodes"
    with pytest.raises(ScenarioError, match="Budget"):
        without_entry(scenario, ("pools", 0, "budgets", 1))


@given(st.lists(st.integers(0, 9), max_size=8))
def test_an_entry_keeps_its_identity_through_removals_and_no_other_takes_it(positions):
    draft = Draft(from_data({"jobs": [{"name": f"j{number}"} for number in range(4)]}))
    known = {}
    for turn, position in enumerate([*positions, 0]):
        for place, job in enumerate(draft.scenario.jobs):
            assert known.setdefault(job.name, draft.identities.of(("jobs", place))) == draft.identities.of(
                ("jobs", place)
            )
        places = {job.name: ("jobs", place) for place, job in enumerate(draft.scenario.jobs)}
        assert {name: draft.identities.locate(each) for name, each in known.items()} == dict.fromkeys(known) | places
        is_there = position < len(places)
        draft = draft.removed(("jobs", position)) if is_there else draft.added(("jobs",), {"name": f"new{turn}"})


def test_a_queue_keeps_its_identity_and_its_refused_edit_when_its_parent_is_renamed():
    draft = Draft(build([])).edited((*QUEUES, "root.team.a", "max", "cpu"), Edit("Max", "lots"))
    child = draft.identities.of((*QUEUES, "root.team.a"))
    draft = draft.edited(ADDRESSES["TEAM"], Edit("Path", "root.Lab")).added(QUEUES, {"path": "root.team.a"})
    assert draft.identities.locate(child) == (*QUEUES, "root.lab.a")
    assert draft.identities.of((*QUEUES, "root.team.a")) != child
    assert list(draft.refused) == [(*QUEUES, "root.lab.a", "max", "cpu")]
