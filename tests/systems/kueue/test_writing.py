"""Tuned settings go back into the person's own files, and an exported file imports as the same settings."""

import difflib
import json
import random
import textwrap
from pathlib import Path

import pytest
import yaml

from engine import ScenarioError
from engine.exporting.files import export, formats_for
from engine.live.moments import objects_of
from engine.live.observed import ObservedCluster
from engine.scenario.checks.validation import from_data, to_data
from engine.scenario.editing.update_references import rename
from engine.systems.kueue.reading.schema import CHOICES
from engine.systems.kueue.writing.specs import quota_of
from tests.importing.support import imported
from tests.live.objects import thing
from tests.live.stories import API, kueue_cluster, kueue_job
from tests.systems.kueue.manifests import (
    FLAVOR,
    cluster_queue,
    configuration,
    job,
    local_queue,
    started,
    team,
)

OWN = (Path(__file__).parents[3] / "docs/examples/kueue-queues.yaml").read_text()


def edited(scenario, change):
    data = to_data(scenario)
    change(data, {queue["path"].rpartition(".")[2]: queue for queue in data["scheduler"]["queues"]})
    return from_data(data)


def into(text, scenario, key="kueue", **options):
    return export(scenario, key, ("mine.yaml", text.encode()), **options)


def difference(before, after):
    lines = difflib.ndiff(before.splitlines(), after.splitlines())
    return [f"{line[0]} {line[1:].strip()}" for line in lines if line[0] in "+-"]


def test_a_tuned_quota_changes_one_number_and_keeps_its_comment():
    scenario = imported(OWN).scenario
    assert formats_for(scenario)[0].key == "kueue"
    assert (into(OWN, scenario).content, into(OWN, scenario).notes) == (OWN.encode(), [])
    result = into(
        OWN, edited(scenario, lambda _, queues: queues["vision"]["flavors"][0].update(nominal_quota={"gpu": 24}))
    )
    assert difference(OWN, result.text) == [
        "- nominalQuota: 16   # agreed in May",
        "+ nominalQuota: 24   # agreed in May",
    ]


def test_v1beta1_objects_are_tuned_and_added_in_v1beta1():
    old = OWN.replace("v1beta2", "v1beta1").replace("cohortName", "cohort")

    def change(data, queues):
        queues["speech"].update(path="root.other.speech", when_can_preempt="MayStopSearch")
        rename(data, "queues", {"root.research.speech": "root.other.speech"})
        data["scheduler"]["queues"].append({"path": "root.other.new", "nominal_quota": {"cpu": 0.5}})

    text = into(old, edited(imported(old).scenario, change)).text
    assert {"+ cohort: other", "+ whenCanPreempt: Preempt", "+ nominalQuota: 500m"} <= set(difference(old, text))
    assert "v1beta2" not in text
    assert [each.name for each in imported(text).scenario.admission.flavors] == ["a100", "default-flavor"]


@pytest.mark.parametrize("at_once", [True, False])
def test_each_of_several_files_gets_only_its_own_objects(at_once):
    selector = {"matchLabels": {"team": "a"}}
    files = [
        FLAVOR + cluster_queue("a", namespaceSelector=selector),
        cluster_queue("b") + local_queue("q", "a", "space"),
        configuration("fairSharing: {enable: true}", "v1beta1"),
    ]
    scenario = imported(*files[: 3 if at_once else 1]).scenario
    for text in () if at_once else files[1:]:
        scenario = imported(text, into=scenario).scenario
    assert [into(text, scenario).changes for text in files] == [[], [], []]

    def change(data, queues):
        queues["b"]["flavors"][0]["nominal_quota"] = {"gpu": 9}
        data["admission"]["fair_sharing"] = False

    results = [into(text, edited(scenario, change)) for text in files]
    assert [len(each.changes) for each in results] == [0, 1, 1]
    assert "root.b" in "".join(results[0].notes)
    assert "Configuration" in "".join(results[0].notes)


def test_a_flavor_that_was_only_assumed_is_never_written_over_the_real_one():
    result = into(team("a"), imported(team("a")).scenario)
    assert (result.changes, result.left_out) == ([], ["flavor gpu"])


def test_a_dump_gains_objects_inside_its_list():
    dump = json.dumps({"apiVersion": "v1", "kind": "List", "items": list(yaml.safe_load_all(OWN))}, indent=2)

    def change(data, queues):
        queues["speech"]["local_queues"].append({"name": "night", "stop_policy": "Hold"})
        data["admission"]["flavors"][0]["node_taints"] = ["spot"]

    earlier = json.dumps({"apiVersion": "v1", "kind": "List", "items": []}) + "\n"
    text = into(earlier + dump, edited(imported(dump).scenario, change)).text
    items = json.loads(text.removeprefix(earlier))["items"]
    assert items[0]["spec"]["nodeTaints"] == [{"key": "spot", "effect": "NoSchedule"}]
    assert (len(items), items[-1]["spec"]) == (6, {"clusterQueue": "speech", "stopPolicy": "Hold"})


def test_helm_values_keep_their_comments_and_their_place_for_feature_gates():
    inner = textwrap.indent(configuration("# for the night shift\nwaitForPodsReady:\n  timeout: 10m")[4:], "    ")
    values = "controllerManager:\n  featureGates:\n  - {name: Other, enabled: true}\n"
    values += f"managerConfig:\n  controllerManagerConfigYaml: |-\n{inner}"
    scenario = imported(OWN, values).scenario
    longer = into(values, edited(scenario, lambda data, _: data["admission"].update(pods_ready_timeout="1d30m")))
    assert difference(values, longer.text) == ["- timeout: 10m", "+ timeout: 24h30m"]
    off = into(values, edited(scenario, lambda data, _: data["admission"].update(pods_ready_timeout="never")))
    assert difference(values, off.text) == ["+ - name: DisableWaitForPodsReady", "+ enabled: true"]


def test_a_file_of_other_queues_is_refused():
    with pytest.raises(ScenarioError, match="none of this file's objects"):
        into(cluster_queue("x"), imported(OWN).scenario)


def test_a_job_that_moves_to_another_queue_gets_that_queues_label():
    setup, mine = FLAVOR + team("a") + team("b"), job("j", "a") + job("free", "")
    scenario = imported(setup, mine).scenario
    assert (into(mine, scenario, "kubernetes").changes, into(mine, scenario, "kubernetes").notes) == ([], [])
    moved = edited(scenario, lambda data, _: data["jobs"][0].update(queue="root.b"))
    assert into(mine, moved, "kubernetes").text == job("j", "b") + job("free", "")


def test_a_handwritten_scenario_runs_the_same_from_its_new_files():
    queues = [{"path": f"root.{each}.main_q", "nominal_quota": {"gpu": 2}} for each in "xy"]
    work = {"resources": {"gpu": 1}, "count": 2, "namespace": "ml", "queue": "root.x.main_q"}
    data = {"admission": {"kind": "kueue"}, "pools": [{"name": "p", "resources": {"gpu": 8}, "initial": 1}]}
    data["scheduler"] = {"queues": [*queues, {"path": "root", "is_cohort": True}]}
    data["jobs"] = [work | {"name": name, "workload_priority": value} for name, value in [("a", 1), ("b", 2), ("c", 3)]]
    data["jobs"][0]["at"] = 1
    result = imported(*(export(from_data(data), key).text for key in ("kueue", "kubernetes")))
    assert started(result) == {"b": 2, "c": 2}
    assert [each.workload_priority for each in result.scenario.jobs] == [1, 2, 3]


def random_settings(draw):
    """The same objects each time, with other settings and in other cohorts."""

    def some(choices):
        return draw.sample(choices, draw.randint(0, len(choices)))

    def quotas(has_parent):
        flavors = []
        for names, resources in ((["a", "b"], ["gpu", "example.com/fpga"]), (["c", "d"], ["cpu", "memory", "pods"])):
            covered = some(resources)
            for name in some(names) if covered else ():
                nominal = {
                    each: draw.choice([0, 2**30, 10**9] if each == "memory" else [0, 1.5, 8]) for each in covered
                }
                limits = {
                    key: {each: nominal[each] for each in some(covered)} for key in ("borrowing_limit", "lending_limit")
                }
                flavors.append({"name": name, "nominal_quota": nominal} | (limits if has_parent else {}))
        return {"flavors": flavors, "weight": draw.choice([0, 0.25, 1, 3])}

    inner = draw.choice(["root.inner", "root.top.inner"])
    queues = [{"path": "root.top", **quotas(False)}, {"path": inner, **quotas("top" in inner)}]
    for name in ("one", "no", "12"):
        parent = draw.choice(["root", "root.top", inner, "root.implied"])
        queue = {field: draw.choice(choices) for field, (_, choices) in CHOICES.items()} | quotas(parent != "root")
        queue["flavor_preference"] = (
            queue["flavor_preference"]
            if queue["when_can_borrow"] == queue["when_can_preempt"] == "TryNextFlavor"
            else None
        )
        queue["borrow_within_cohort"] = (
            "Never" if queue["reclaim_within_cohort"] == "Never" else queue["borrow_within_cohort"]
        )
        queue |= {
            "max_priority_threshold": draw.choice([None, 0, -5]),
            "namespaces": draw.choice([["*"], [], ["x"], ["x", "y"]]),
        }
        local = {"name": name, "namespace": "x", "stop_policy": draw.choice(["None", "Hold"])}
        queues.append({"path": f"{parent}.{name}", "local_queues": [local], **queue})
    for cohort in queues[:2]:
        cohort["is_cohort"] = not any(each["path"].startswith(f"{cohort['path']}.") for each in queues)
    flavors = [
        {
            "name": name,
            "node_labels": dict(some([("a", "true"), ("b/c", "010")])),
            "node_taints": some(["spot", "k=v:NoExecute"]),
            "tolerations": some(["spot", "k=v:NoExecute"]),
        }
        for name in "abcd"
    ]
    choices = {
        "fair_sharing": [True, False],
        "pods_ready_timeout": ["never", "5m", "30m", "2d1s"],
        "recovery_timeout": [None, "never", "90s"],
        "block_admission": [True, False],
        "requeue_timestamp": ["Creation", "Eviction"],
        "backoff_base": [0, 60],
        "backoff_limit_count": [None, 0, 3],
        "quota_check": ["BlockUndeclared", "IgnoreUndeclared"],
        "excluded_resources": [[], ["nvidia.com/", "gpu"], ["example.com/"]],
    }
    admission = {"kind": "kueue", "flavors": flavors, "backoff_max": draw.choice([1, 600])}
    admission |= {name: draw.choice(values) for name, values in choices.items()}
    if admission["fair_sharing"] and draw.random() < 0.5:
        admission["preemption_strategies"] = ["LessThanInitialShare"]
    return from_data({"admission": admission, "scheduler": {"queues": queues}})


def meaning(scenario):
    queues = {each.path: dict(each) | {"flavors": quota_of(each)} for each in scenario.scheduler.queues}
    flavors = [
        (each.name, each.node_labels, {*each.node_taints}, {*each.tolerations}) for each in scenario.admission.flavors
    ]
    return queues, dict(scenario.admission) | {"flavors": flavors}


@pytest.mark.parametrize("seed", range(8))
def test_an_export_imports_as_the_same_settings_whether_new_or_tuned_in_place(seed):
    draw = random.Random(seed)
    first, second = random_settings(draw), random_settings(draw)
    text = export(first, "kueue").text
    again = imported(text).scenario
    assert meaning(again) == meaning(first)
    assert into(text, again).changes == []
    if seed % 2:
        text = text.replace("v1beta2", "v1beta1").replace("cohortName", "cohort")
    assert meaning(imported(into(text, second).text).scenario) == meaning(second)


def test_objects_that_share_a_name_across_files_do_not_change_each_other():
    files = [team("a") + FLAVOR, cluster_queue("b", 9) + local_queue("a", "b") + cluster_queue("a", 7, cohortName="c")]
    files += [job("j", queue).replace('"name": "j"', '"generateName": "j-"') for queue in ("a", "other")]
    scenario = imported(*files).scenario
    keys = ["kueue", "kueue", "kubernetes", "kubernetes"]
    assert [into(text, scenario, key).changes for text, key in zip(files, keys, strict=True)] == [[]] * 4


def test_an_admitted_jobs_label_that_names_no_local_queue_changes_only_if_the_job_is_moved(tmp_path):
    story = kueue_cluster()
    kueue_job(story, "alpha", "red", 10, 1, (10, "fixed", None))
    story.delete(20, thing("LocalQueue", "main", "red"))
    story.put(20, thing("LocalQueue", "other", "red", API, spec={"clusterQueue": "red"}))
    story.put(20, thing("LocalQueue", "lent", "red", API, spec={"clusterQueue": "blue"}))
    text = yaml.safe_dump_all(objects_of(ObservedCluster(story.write(tmp_path / "cluster.jsonl", 30))))
    scenario = imported(text).scenario
    assert into(text, scenario, "kubernetes").text == text
    moved = edited(scenario, lambda data, _: data["jobs"][0].update(queue="root.all.blue"))
    assert "queue-name: lent" in into(text, moved, "kubernetes").text
