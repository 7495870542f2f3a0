"""KubeSchedulerConfiguration in and out, the form, and switching between schedulers."""

import textwrap

import pytest

from engine import ScenarioError, load_scenario, simulate, with_settings
from engine.exporting.files import export
from engine.formats.writing.draft import comparable
from engine.scenario.editing.switching import switched
from tests.importing.support import imported, jobs, pod, refusal, said
from tests.pages.support import Editor
from tests.support import Mentions
from tests.systems.kube_scheduler.support import node, pods, scenario_of

HEAD = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"
CONFIG = (
    HEAD
    + """podMaxBackoffSeconds: 20
profiles:
  - schedulerName: default-scheduler
    # We pack GPUs.
    pluginConfig:
      - name: NodeResourcesFit
        args:
          scoringStrategy:
            type: MostAllocated
            resources: [{name: cpu}, {name: nvidia.com/gpu, weight: 5}]
  - schedulerName: plain
    plugins:
      multiPoint: {disabled: [{name: DefaultPreemption}]}
      score:
        disabled: [{name: "*"}]
        enabled: [{name: TaintToleration}, {name: NodeResourcesFit, weight: 4}]
"""
)
IN_CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  my.yaml: |\n" + textwrap.indent(
    CONFIG, "    "
)
either_form = pytest.mark.parametrize("original", [CONFIG, IN_CONFIG_MAP], ids=["bare", "ConfigMap"])
TUNED = {
    "scoring_strategy": "RequestedToCapacityRatio",
    "score_shape": {0: 10, 80: 2},
    "resource_weights": {"gpu": 9},
    "plugin_weights": {"NodeAffinity": 0, "PodTopologySpread": 7},
    "balanced_resources": ["cpu", "gpu"],
    "hard_pod_affinity_weight": 0,
    "defaulting_type": "List",
    "default_constraints": [{"topology_key": "rack", "max_skew": 2}],
    "preemption": False,
}


@either_form
def test_profiles_are_read_and_pods_name_them(original):
    result = imported(original, pod("a", spec="schedulerName: plain"), pod("b", spec="schedulerName: absent"))
    scheduler = result.scenario.scheduler
    assert (scheduler.kind, scheduler.scoring_strategy, scheduler.max_backoff) == (
        "kube-scheduler",
        "MostAllocated",
        20,
    )
    assert scheduler.resource_weights == {"cpu": 1, "gpu": 5}
    (plain,) = scheduler.profiles
    assert {name: weight for name, weight in plain.weights.items() if weight} == {
        "TaintToleration": 1,
        "NodeResourcesFit": 4,
    }
    assert (scheduler.preemption, plain.preemption) == (True, False)
    assert [(job.profile, job.other_scheduler) for job in jobs(result).values()] == [("plain", None), (None, "absent")]


def test_what_is_not_modelled_is_named():
    profile = (
        "{plugins: {filter: {disabled: [{name: NodePorts}]}, permit: {enabled: [{name: Coscheduling}]}},"
        " pluginConfig: [{name: NodeAffinity, args: {addedAffinity: {a: b}}}]}"
    )
    result = imported(f"{HEAD}extenders: [{{urlPrefix: x}}]\nprofiles: [{profile}]")
    assert said(result, "Ignored") == Mentions("extenders", "NodePorts", "Coscheduling", "NodeAffinity.addedAffinity")


def test_a_wrong_value_is_refused_with_its_place_and_the_choices():
    assert refusal(CONFIG.replace("MostAllocated", "Most")) == Mentions(
        "5", "Scoring strategy", "MostAllocated", "Most"
    )


def test_a_second_import_replaces_what_the_first_one_set():
    scheduler = imported(HEAD, into=imported(CONFIG).scenario).scenario.scheduler
    assert (scheduler.scoring_strategy, scheduler.resource_weights) == ("LeastAllocated", {})


def test_a_new_file_reads_back_as_the_same_settings():
    scenario = scenario_of([node("a")], [], TUNED | {"initial_backoff": 2, "profiles": [{"name": "other", **TUNED}]})
    written = export(scenario, "kube-scheduler")
    assert comparable(imported(written.text).scenario.scheduler) == comparable(scenario.scheduler)
    assert "nvidia.com/gpu" in written.text


@either_form
def test_only_what_was_tuned_changes_in_the_original(original):
    scenario, file = imported(original).scenario, ("config.yaml", original.encode())
    assert export(scenario, "kube-scheduler", file).text == original
    changes = {"scheduler.scoring_strategy": "LeastAllocated"}
    assert export(with_settings(scenario, changes), "kube-scheduler", file).text == original.replace("MostA", "LeastA")
    changes = {f"scheduler.profiles[plain].{name}": value for name, value in (TUNED | {"preemption": True}).items()}
    tuned = with_settings(scenario, changes)
    written = export(tuned, "kube-scheduler", file).text
    assert comparable(imported(written).scenario.scheduler) == comparable(tuned.scheduler)
    assert "# We pack GPUs." in written


def test_a_job_must_name_a_profile_that_exists():
    with pytest.raises(ScenarioError, match="packer"):
        scenario_of([], [pods("j", profile="paker")], {"profiles": [{"name": "packer"}]})


@pytest.mark.parametrize("other", ["yunikorn", "ray"])
def test_switching_away_and_back_gives_the_same_scenario(other):
    jobs = [pods("j", 2, profile="other", queue="team", controller="Deployment")]
    scenario = scenario_of([node("a", labels={"rack": "1"})], jobs, TUNED | {"profiles": [{"name": "other"}]})
    away = switched(scenario, "scheduler.kind", other).scenario
    assert simulate(away).snapshot()["jobs"]["j"]["running"] == 2
    assert switched(away, "scheduler.kind", "kube-scheduler").scenario == scenario


@pytest.mark.parametrize("preset", ["gpu-preemption", "ray-burst"])
def test_a_preset_runs_under_it_and_comes_back_unchanged(preset):
    scenario = load_scenario(preset)
    there = switched(scenario, "scheduler.kind", "kube-scheduler").scenario
    assert simulate(there).events
    assert switched(there, "scheduler.kind", scenario.scheduler.kind).scenario == scenario


def test_the_form_shows_the_score_shape_only_for_the_strategy_that_reads_it():
    editor = Editor("queues", scenario_of([node("a")], [pods("j")]))
    assert "Score shape" not in editor.labels
    editor.set("Scoring strategy", "RequestedToCapacityRatio")
    editor.set("Score shape", "0: 10\n100: 0")
    assert editor.scenario.scheduler.score_shape == {0: 10, 100: 0}
