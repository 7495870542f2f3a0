import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import ScenarioError, dump_scenario, load_scenario, parse_scenario, preset_names
from engine.analysis.expectations import check
from engine.scenario.checks.notes import notes
from engine.scenario.checks.validation import from_data, to_data
from engine.scenario.editing.paths import get_setting, with_settings
from tests.support import PRESETS_ABOUT_A_NOTE

CLEAN = """\
name: Café
pools:
  - {name: gpu, resources: {cpu: 8, memory: 32Gi, gpu: 1}, max: 3}
autoscaler: {kind: ray}
jobs:
  - {name: j, queue: root.a, at: 90s, placement_group: PACK, preemptible: false}
"""


def refusal(text):
    with pytest.raises(ScenarioError) as caught:
        parse_scenario(text)
    return str(caught.value)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        f"# A title\n\n---\n{CLEAN}\n---\n",
        f"{CLEAN}actions:\nduration:\n",
        CLEAN.replace("cpu", "CPU").replace("gpu: 1", "nvidia.com/gpu: '1'"),
        CLEAN.replace("kind: ray", "kind: Ray").replace("PACK", "pack").replace("root.a", "Root.A"),
        CLEAN.replace("90s", "1m30s").replace("max: 3", "max: '3'").replace("false", "no"),
        json.dumps(to_data(parse_scenario(CLEAN)), indent="\t"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved):
    assert parse_scenario(saved) == parse_scenario(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max: 3", "max: -3", "line 3, pools[gpu].max: -3 is too small. Use 0 or more."),
        ("max: 3", "mxa: 3", "line 3, pools[gpu].mxa: There is no such field. Did you mean max?"),
        ("max: 3", "max: true", "line 3, pools[gpu].max: true is not a number."),
        ("max: 3", "max: 3, max: 4", "line 3: max is given twice."),
        ("max: 3", "max: 3, min: 4", "pools[gpu].max: 3 is below the pool's min. Use 4 or more"),
        ("max: 3", "price_per_hour: .nan", "pools[gpu].price_per_hour: nan is not a finite number."),
        ("cpu: 8", "cpu: 8, CPU: 4", "pools[gpu].resources.CPU: cpu is given twice."),
        ("cpu: 8", "cpu: 0.5", "pools[gpu].resources.cpu: 0.5 is refused by Ray's autoscaler."),
        ("90s", "1:30", 'line 6, jobs[j].at: "1:30" is not a duration.'),
        ("at: 90s", "count: 1000000000000", "jobs[j].count: 1000000000000 is too large. Use 2,000,000 or less."),
        ("at: 90s", "repeat: {every: 1m}", "jobs[j].repeat: The repeat never ends"),
        ("at: 90s", "repeat: {every: 1ms, until: 1d}", "the limit is 2,000,000"),
        ("at: 90s", "runtime: {distribution: uniform, min: 1m}", "jobs[j].runtime.max: A uniform runtime needs a max."),
        ("at: 90s", "label_selector: {zone: 'in(a'}", 'jobs[j].label_selector.zone: "in(a" is not a condition.'),
        ("kind: ray", "kind: none", 'jobs[j].queue: There is no queue "root.a".'),
        ("kind: ray", "kind: slurm", "line 4, autoscaler.kind: \"slurm\" is not allowed. Use 'none', 'ray'"),
        ("name: Café", "scheduler: {kind: slurm}", "Use 'yunikorn', 'kube-scheduler' or 'ray'"),
        ("name: Café", "format: 2\nnovelty: 1", "line 1, format: This release reads format 1, not 2. Upgrade"),
        ("name: Café", "actions: [{at: 1, do: cancel, job: jj}]", 'There is no job "jj". Did you mean j?'),
        ("name: Café", "actions: [{at: 1, do: scal}]", '"scal" is not an action. Did you mean scale?'),
        ("name: Café", "name: a\n---\nname: b", "2 YAML documents"),
        ("  - {name: j", "\t- {name: j", "line 6: This is not valid YAML"),
        ("  - {name: j", "  - {name: j}\n  - {name: j", 'line 7, jobs[j].name: "j" is used twice.'),
        ("name: Café", "name: !!python/object/apply:os.getcwd []", "line 1: This is not valid YAML"),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_remedy(old, new, message):
    assert message in refusal(CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("- a", "a list"),
        (b"PK\x03\x04\0\0", "Save it as plain text in UTF-8"),
        ("[" * 100 + "]" * 100, "nests more than 30 levels"),
        ("name: &a [*a]", "aliases"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "aliases"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_scenario_is_refused(text, message):
    assert message in refusal(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_scenario_opens_in_each_encoding_that_an_import_takes(encoding):
    assert parse_scenario(CLEAN.encode(encoding)) == parse_scenario(CLEAN)
    assert "line 1" in refusal(CLEAN.replace("name: Café", "nmae: Café").encode(encoding))


def test_anchors_and_merges_work_and_a_setting_changes_only_its_own_copy():
    text = "pools: [&a {name: a, resources: {cpu: 1}}, {<<: *a, name: b}]"
    scenario = parse_scenario(text, {"pools[b].resources.cpu": 2})
    assert [(pool.name, pool.resources) for pool in scenario.pools] == [("a", {"cpu": 1}), ("b", {"cpu": 2})]


def places(data, path=()):
    entries = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    return [place for key, value in entries for place in [(*path, key), *places(value, (*path, key))]]


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3) | st.integers(), inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.parametrize("preset", preset_names())
@given(data=st.data())
def test_any_value_anywhere_is_either_taken_or_refused_in_words(preset, data):
    plain = holder = to_data(load_scenario(preset))
    *path, last = data.draw(st.sampled_from(places(plain)))
    for key in path:
        holder = holder[key]
    holder[last] = data.draw(junk)
    try:
        scenario = from_data(plain)
    except ScenarioError as error:
        problems = error.problems
    else:
        problems = ()
        assert parse_scenario(dump_scenario(scenario)) == scenario
    assert all(re.search(r"[.?]$", problem.message) for problem in problems)


@pytest.mark.parametrize("preset", preset_names())
def test_a_preset_asks_a_question_holds_its_expectations_and_takes_every_slider_stop(preset):
    scenario = load_scenario(preset)
    assert scenario.question.endswith("?")
    assert check(scenario) == []
    assert len(notes(scenario)) == (preset in PRESETS_ABOUT_A_NOTE)
    assert 1 <= len(scenario.sliders) <= 2
    for slider in scenario.sliders:
        variants = [with_settings(scenario, {slider.path: value}) for value in slider.values]
        assert len({get_setting(variant, slider.path) for variant in variants}) == len(slider.values)
        assert scenario in variants


def test_an_unknown_system_is_named_before_the_settings_that_only_it_has():
    text = "pools: [{name: p, resources: {cpu: 1}, racks: 3}]\nautoscaler: {kind: absent}"
    with pytest.raises(ScenarioError) as caught:
        parse_scenario(text)
    assert [problem.path for problem in caught.value.problems] == ["autoscaler.kind", "pools[p].racks"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("apiVersion: v1\nkind: Pod\n---\napiVersion: v1\nkind: Node\n", 1),
        ('{"apiVersion": "v1", "kind": "List", "items": []}', 1),
        ("partitions: [{name: default}]\n", 1),
        ("name,arrival,runtime\na,0s,1m\n", 1),
        ("name: a\npools: 3\n", 0),
        ('{"jobs": 3}', 0),
    ],
)
def test_a_clusters_own_file_in_place_of_a_scenario_is_pointed_to_the_import(text, mentions, encoding, tmp_path):
    (path := tmp_path / "file").write_text(text, encoding)
    with pytest.raises(ScenarioError) as caught:
        load_scenario(path)
    assert str(caught.value).count(f"import_files({str(path)!r})") == mentions


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "is_foreign"),
    [
        ("apiVersion: v1\nkind: Pod\n", True),
        ("partitions: [{name: default}]\n", True),
        ("pools: [{name: p, resourses: {cpu: 1}}]\n", False),
    ],
)
def test_only_a_file_of_another_system_is_refused_with_the_way_to_import_it(tmp_path, encoding, text, is_foreign):
    (file := tmp_path / "file.yaml").write_text(text, encoding)
    with pytest.raises(ScenarioError) as refusal:
        load_scenario(file)
    assert (f"import_files({str(file)!r})" in str(refusal.value)) == is_foreign
