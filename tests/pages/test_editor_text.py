import tomllib
from pathlib import Path

import pytest

from engine.api.forms import notes_under
from engine.charts.queue_tree import depth_first, tree_html
from engine.notation.errors import Problem
from engine.notation.limits import MAX_IMPORT_BYTES
from engine.scenario.editing.problem_places import in_words
from engine.scenario.forms.input_text import list_text, read_list, read_pairs
from engine.scenario.storing.files import parse_scenario
from pages.widgets.text import escape_markdown


def test_the_server_takes_uploads_as_large_as_a_scenario_may_be():
    config = tomllib.loads((Path(__file__).resolve().parents[2] / ".streamlit" / "config.toml").read_text())
    assert config["server"]["maxUploadSize"] * 2**20 == MAX_IMPORT_BYTES


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("Max of root.a_b (gpu)", "Max of root.a_b (gpu)"),
        ("![x](y)", r"\!\[x\](y)"),
        ("_a_ $b$\n\n# c", r"\_a\_ \$b\$ \# c"),
        ("1) one", r"1\) one"),
    ],
)
def test_markup_is_escaped_and_plain_labels_are_left_alone(text, escaped):
    assert escape_markdown(text) == escaped


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("scheduler.queues[root.a].properties[preemption.delay]", "Properties of queue root.a (preemption.delay)"),
        ("actions[0].to", "Nodes of action 1"),
        ("pools[p].requirements[0].values", "Requirements of pool p (row 1, values)"),
        ("actions[2]", "Action 3"),
        ("autoscaler.max_workers", "Max nodes in all"),
        ("pools", "Pools"),
        ("", ""),
    ],
)
def test_a_setting_path_is_put_in_the_forms_words(path, words):
    assert in_words(parse_scenario("{}"), Problem(path, "")).path == words


@pytest.mark.parametrize(("scheduler", "noun"), [("yunikorn", "pod"), ("ray", "task")])
def test_a_jobs_settings_are_named_in_the_schedulers_own_word(scheduler, noun):
    scenario = parse_scenario(f"scheduler: {{kind: {scheduler}}}")
    for field in ("count", "resources"):
        assert noun in in_words(scenario, Problem(f"jobs[j].{field}", "")).path.lower()


def test_a_note_that_is_merged_from_several_speaks_of_each_setting():
    (note,) = notes_under(parse_scenario("autoscaler: {idle_timeout: 1m, max_workers: 3}"), "autoscaler")
    assert note.message.startswith("Each setting")


def test_a_list_keeps_its_numbers_and_its_text():
    values = [0, 0.5, "5m", "a, b", "7"]
    assert read_list(list_text(values)) == values


@pytest.mark.parametrize(("text", "remedy"), [("zone", "such as zone: a"), ("a: 1\na: 2", "given twice")])
def test_labels_that_cannot_be_read_are_refused(text, remedy):
    with pytest.raises(ValueError, match=remedy):
        read_pairs(text)


def test_a_queue_is_listed_right_below_its_parent():
    assert depth_first(["root", "root.b", "root.a", "root.b.x"]) == ["root", "root.b", "root.b.x", "root.a"]


def test_the_trees_bars_are_shares_of_the_cluster_at_its_largest():
    scenario = parse_scenario("""
        autoscaler: {kind: cluster-autoscaler}
        pools: [{name: p, resources: {gpu: 8}, max: 10}]
        scheduler: {queues: [{path: root.a, guaranteed: {gpu: 32}, max: {gpu: 48}}]}
    """)
    html = tree_html(scenario, "gpu")
    assert '<i class="max" style="width: 60.0%"></i><i style="width: 40.0%"></i>' in html


def test_a_bar_stops_at_an_ancestors_max():
    scenario = parse_scenario("""
        pools: [{name: p, resources: {cpu: 10}, initial: 10}]
        scheduler: {queues: [{path: root.a, max: {cpu: 25}}, {path: root.a.b}]}
    """)
    assert tree_html(scenario, "cpu").count('class="max" style="width: 25.0%"') == 2


def test_the_whole_cluster_keeps_to_the_limit_on_all_pools_together():
    scenario = parse_scenario("""
        autoscaler: {kind: cluster-autoscaler, max_workers: 10}
        pools: [{name: p, resources: {gpu: 8}}, {name: q, resources: {gpu: 8}}]
    """)
    assert "The whole cluster, up to 80 GPUs" in tree_html(scenario, "gpu")
