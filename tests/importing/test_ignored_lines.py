"""What a scenario keeps of its import: the lines that cast doubt on its results, and its imported labels."""

import base64
import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from engine import dump_scenario, parse_scenario, simulate, with_settings
from engine.cli import app
from engine.importing.files import File, import_files
from engine.scenario.checks.validation import from_data, to_data
from engine.scenario.editing.switching import switched
from engine.scenario.editing.unused_labels import without_unused_labels
from engine.scenario.imported.caveats import caveats, dismissed
from tests.formats.support import LAUNCHER, NODE_POOL, QUEUES, RAY_CLUSTER, exported_into
from tests.importing.support import config, imported, jobs, pod, said
from tests.support import Mentions

CLAIMS = pod(spec="resourceClaims: [{name: gpu}]")
NODE = """
kind: Node
metadata: {name: n, labels: {owner-email: ann.example.com, disk: ssd}}
status: {allocatable: {cpu: 8}}
"""
DUMP = json.dumps({"nodeID": "n", "capacity": {"vcore": 8000}, "attributes": {"owner-email": "ann.example.com"}})
OWNER = "labels: {owner-email: ann.example.com}"


def other(kind):
    return f"---\n{{kind: {kind}, metadata: {{name: hush}}}}\n"


def test_what_could_change_the_result_stays_through_the_file_edits_and_a_merge_until_it_is_dismissed():
    first = with_settings(parse_scenario(dump_scenario(imported(CLAIMS).scenario)), {"seed": 3})
    merged = imported(pod("q") + other("HorizontalPodAutoscaler"), into=first).scenario
    assert caveats(merged)[-1] == Mentions("resource claims", "(p)", "HorizontalPodAutoscaler")
    assert dismissed(merged, first.ignored).ignored == merged.ignored[1:]


def test_two_scenario_files_keep_the_lines_of_both():
    texts = [dump_scenario(imported(text).scenario) for text in (CLAIMS, pod("q") + other("ScaledObject"))]
    assert len(imported(*texts).scenario.ignored) == 2


def test_what_cannot_change_the_result_is_only_in_the_report():
    result = imported(pod() + other("Secret"), pod() + other("Secret"))
    assert "Secret hush" in said(result, "Ignored")
    assert result.scenario.ignored == ()


def test_the_lines_hold_no_names_or_values_that_the_scenario_lacks():
    text = NODE_POOL.replace("team: data", "team: ${hush}").replace("  limits:", "  hush: 1\n  limits:")
    result = import_files([File("hush.yaml", (text + other("ScaledObject")).encode())])
    assert len(result.scenario.ignored) >= 3
    assert "hush" not in dump_scenario(result.scenario)


def test_the_lines_are_few_however_much_is_ignored():
    scenario = imported(pod() + "".join(other(f"Kind{number}") for number in range(200))).scenario
    assert len(scenario.ignored) == 20
    assert "report" in scenario.ignored[-1]


@pytest.mark.parametrize(
    "text",
    [
        NODE,
        DUMP,
        NODE_POOL.replace("team: data", "owner-email: ann.example.com"),
        RAY_CLUSTER.replace("replicas: 2", OWNER),
        LAUNCHER.replace("max_workers: 3", OWNER),
    ],
)
def test_an_imported_label_that_nothing_selects_is_not_shared_and_the_run_is_the_same(text):
    scenario = imported(text).scenario
    shared = without_unused_labels(scenario)
    assert "ann.example.com" in dump_scenario(scenario)
    assert "owner-email" not in dump_scenario(shared)
    assert simulate(shared).summary() == simulate(scenario).summary()
    assert caveats(parse_scenario(dump_scenario(shared))) == caveats(scenario)


def test_a_label_is_not_shared_inside_what_a_switch_of_autoscaler_set_aside():
    scenario = imported(NODE_POOL.replace("team: data", "owner-email: ann.example.com")).scenario
    assert "ann.example.com" not in dump_scenario(
        without_unused_labels(switched(scenario, "autoscaler.kind", "ray").scenario)
    )


def test_a_later_file_can_select_an_earlier_files_label_and_a_persons_own_label_is_shared():
    earlier = with_settings(imported(NODE).scenario, {"pools[0].labels.mine": "yes please"})
    merged = imported(dump_scenario(earlier), pod(spec="nodeSelector: {disk: ssd}"))
    assert jobs(merged)["p"].label_selector == {"disk": "ssd"}
    assert without_unused_labels(merged.scenario).pools[0].labels == {"disk": "ssd", "mine": "yes please"}
    assert without_unused_labels(earlier, merged.scenario).pools[0].labels.keys() == {"disk", "mine"}


@pytest.mark.parametrize(
    "text",
    [
        NODE_POOL.replace("team: data", "owner-email: ann.example.com"),
        RAY_CLUSTER.replace("replicas: 2", f"replicas: 2\n      {OWNER}"),
        LAUNCHER.replace("max_workers: 3", OWNER),
    ],
)
def test_an_export_from_a_link_leaves_the_labels_that_the_link_dropped_in_the_file(text):
    assert exported_into(text, without_unused_labels(imported(text).scenario)).text == text


@pytest.mark.parametrize("files", [["a.yaml"], ["a.yaml", "b.yaml"]])
def test_a_report_shows_what_was_ignored_and_holds_no_unused_label(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, node in (("a.yaml", NODE), ("b.yaml", NODE.replace("ann.", "bob."))):
        Path(name).write_text(dump_scenario(with_settings(imported(node, CLAIMS).scenario, {"duration": "1m"})))
    assert CliRunner().invoke(app, ["report", *files, "-o", "report.html"]).exit_code == 0
    page = Path("report.html").read_text("utf-8")
    downloads = b"".join(map(base64.b64decode, re.findall(r'base64,([\w+/=]+)"', page))).decode(errors="ignore")
    assert "resource claims" in page
    assert "pools" in downloads
    assert "ann.example" not in page + downloads


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (QUEUES.replace('submitacl: "*"', "").replace("adminacl", "admins"), QUEUES),
        (NODE_POOL.replace("  limits:", "  weight: 0\n  wieght: 1\n  limits:"), NODE_POOL),
        (RAY_CLUSTER.replace("replicas: 2", "replicas: 2\n      numOfHosts: 2\n      maxreplicas: 1"), RAY_CLUSTER),
    ],
)
def test_merging_a_corrected_file_clears_what_was_said_of_it(wrong, right):
    first = imported(wrong).scenario
    assert len(first.ignored) >= len(imported(right).scenario.ignored) + 2
    assert imported(right, into=first).scenario.ignored == imported(right).scenario.ignored


def test_merging_another_file_of_the_same_kind_leaves_what_was_said_of_the_first():
    first = imported(NODE_POOL.replace("  limits:", "  weight: 0\n  wieght: 1\n  limits:")).scenario
    assert imported(NODE_POOL.replace("name: batch", "name: web"), into=first).scenario.ignored == first.ignored


def test_the_labels_of_an_import_that_did_not_record_them_are_not_shared_but_those_typed_later_are():
    data = to_data(imported(NODE).scenario)
    del data["imported_labels"]
    scenario = with_settings(from_data(data), {"pools[0].labels.mine": "a"})
    assert scenario.pools[0].labels.keys() == {"owner-email", "disk", "mine"}
    assert without_unused_labels(scenario).pools[0].labels == {"mine": "a"}


def test_typed_labels_are_shared_from_a_written_scenario_and_from_an_import_that_had_none():
    written = from_data({"pools": [{"name": "a", "resources": {"cpu": 1}, "initial": 1}]})
    for scenario in (written, imported(pod()).scenario):
        typed = parse_scenario(dump_scenario(with_settings(scenario, {"pools[0].labels.mine": "a"})))
        assert without_unused_labels(typed).pools[0].labels == {"mine": "a"}


def test_the_report_points_out_memory_of_a_few_bytes():
    assert "16Gi" in said(imported(pod(requests="memory: 16")), "Does not add up")


WEIGHTED = "nodesortpolicy: {resourceweights: {vcore: 4, memory: 1}}"
TYPO = "replicas: 2\n      maxreplicas: 1"


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (LAUNCHER + "autoscaling_mode: aggressive\n", LAUNCHER),
        (LAUNCHER + "worker_start_ray_commands: [ray start --num-cpus=2]\n", LAUNCHER),
        (config("{name: a}", partition=WEIGHTED), config("{name: a}")),
        (config("{name: a}", partition="limits: [{users: [ann], maxapplications: 1}]"), config("{name: a}")),
        (NODE_POOL.replace("team: data", "team: ${team}"), NODE_POOL),
        (QUEUES + "---\n" + RAY_CLUSTER.replace("replicas: 2", TYPO), RAY_CLUSTER),
    ],
    ids=range(6),
)
def test_a_corrected_file_also_clears_lines_on_a_whole_file_or_on_part_of_a_pool(wrong, right):
    first = imported(wrong).scenario
    clean = imported(QUEUES, right) if right is RAY_CLUSTER else imported(right)
    assert len(first.ignored) > len(clean.scenario.ignored)
    assert set(imported(right, into=first).scenario.ignored) == set(clean.scenario.ignored)


def test_correcting_one_of_two_node_pools_leaves_the_line_for_the_other():
    wrong = NODE_POOL.replace("  limits:", "  wieght: 1\n  limits:")
    both = imported(wrong, wrong.replace("name: batch", "name: web")).scenario
    assert both.ignored[0] == Mentions("unknown keys", "(batch, web)")
    assert imported(NODE_POOL, into=both).scenario.ignored[0] == Mentions("unknown keys", "(web)")
