"""Kueue's queues and Configuration are read as Kueue reads them, alone or into an open scenario."""

import textwrap

import pytest

from engine import load_scenario
from engine.run import simulate
from engine.simulation.events import AskPlaced, AskPreempted, WorkloadAdmitted
from tests.importing.support import config, imported, jobs, queues, refusal, said
from tests.systems.kueue.manifests import (
    FLAVOR,
    GPU,
    cluster_queue,
    configuration,
    document,
    group,
    job,
    kueue,
    local_queue,
    node,
    started,
    team,
)

TRACE = "name,queue,arrival,runtime,gpu\n"


def test_cohorts_nest_and_objects_keep_their_real_names():
    result = imported(
        FLAVOR,
        kueue("Cohort", "ml", parentName="default") + kueue("Cohort", "spare", resourceGroups=[group({"gpu": 2})]),
        cluster_queue("a.b", cohortName="ml") + cluster_queue("a-b", cohortName="ml") + cluster_queue("spare"),
    )
    assert {path: (each.object_name, each.is_cohort) for path, each in queues(result).items()} == {
        "root.default-cohort": ("default", False),
        "root.default-cohort.ml": (None, False),
        "root.default-cohort.ml.a-b": ("a.b", False),
        "root.default-cohort.ml.a-b-2": ("a-b", False),
        "root.spare": (None, True),
        "root.spare-2": ("spare", False),
    }


def test_v1beta1_has_its_own_words():
    fungibility = {"whenCanBorrow": "Borrow", "whenCanPreempt": "Preempt"}
    text = cluster_queue(
        "a", version="v1beta1", cohort="all", flavorFungibility=fungibility, fairSharing={"weight": "750m"}
    )
    queue = queues(imported(FLAVOR + text))["root.all.a"]
    assert (queue.when_can_borrow, queue.when_can_preempt, queue.weight) == ("MayStopSearch", "MayStopSearch", 0.75)


@pytest.mark.parametrize(
    ("text", "place", "remedy"),
    [
        (cluster_queue("a", cohort="x"), "spec.cohort", "cohortName"),
        (cluster_queue("a", version="v1beta1", cohortName="x"), "spec.cohortName", "is cohort"),
        (cluster_queue("a", version="v1"), "apiVersion", "v1beta2"),
        (kueue("Clusterqueue", "a") + team("b"), "kind", "ClusterQueue?"),
        (cluster_queue("Team_A"), "metadata.name", "lower-case"),
        (cluster_queue("a", queueingStrategy="FIFO"), "spec.queueingStrategy", "StrictFIFO"),
        (cluster_queue("a", reclaimWithinCohort="Any"), "spec.reclaimWithinCohort", "indentation"),
        (cluster_queue("a", resourceGroups=[group({"gpu": 4}, borowingLimit=1)]), "borowingLimit", "borrowingLimit?"),
        (cluster_queue("a", resourceGroups=[group({"gpu": 4}, borrowingLimit=1)]), "borrowingLimit", "cohortName"),
        (cluster_queue("a", cohortName="x", resourceGroups=[group({"gpu": 4}, lendingLimit=5)]), "lendingLimit", "4"),
        (cluster_queue("a", resourceGroups=[group({"gpu": -1})]), "nominalQuota", "0 or more"),
        (cluster_queue("a", resourceGroups=[group({"gpu": 1}), group({"b": 1})]), "coveredResources[0]", "once"),
        (cluster_queue("a", resourceGroups=[group({"gpu": 1}), group({"gpu": 1}, "cpu")]), "flavors[0].name", "once"),
        (cluster_queue("a", resourceGroups=[group({"gpu": 1}) | {"coveredResources": ["cpu"]}]), "resources", "same"),
        (cluster_queue("a", preemption={"borrowWithinCohort": {"policy": "LowerPriority"}}), "borrowWithin", "Any"),
        (cluster_queue("a", flavorFungibility={"preference": "PreemptionOverBorrowing"}), "preference", "TryNext"),
        (
            team("q") + kueue("Cohort", "a", parentName="b") + kueue("Cohort", "b", parentName="a"),
            "parent",
            "a > b > a",
        ),
        (kueue("ResourceFlavor", "f", nodeTaints=[{"key": "spot"}]), "effect", "NoSchedule"),
        (kueue("LocalQueue", "a"), "spec.clusterQueue", "clusterQueue: "),
        (configuration("fairSharing: {enable: true}"), "fairSharing.enable", "Remove"),
        (configuration("fairSharing: {}"), "fairSharing", "preemptionStrategies"),
    ],
    ids=lambda each: each if len(each) < 30 else "",
)
def test_what_kueue_would_refuse_is_refused_with_its_place_and_a_remedy(text, place, remedy):
    message = refusal(text)
    assert "file1" in message
    assert place in message
    assert remedy in message


FAIR = configuration("fairSharing: {preemptionStrategies: [LessThanInitialShare]}\nwaitForPodsReady: {timeout: 1h5m}")[
    4:
]


@pytest.mark.parametrize(
    "text",
    [
        FAIR,
        document("v1", "ConfigMap", "kueue-manager-config", data={"controller_manager_config.yaml": FAIR}),
        f"managerConfig:\n  controllerManagerConfigYaml: |-\n{textwrap.indent(FAIR, '    ')}",
        f"kueue:\n  managerConfig:\n    controllerManagerConfigYaml: |-\n{textwrap.indent(FAIR, '      ')}",
    ],
    ids=["bare", "ConfigMap", "Helm values", "a parent chart's values"],
)
def test_the_configuration_is_read_in_each_of_its_forms(text):
    admission = imported(text, FLAVOR + team("a")).scenario.admission
    assert (admission.fair_sharing, admission.preemption_strategies) == (True, ("LessThanInitialShare",))
    assert (admission.pods_ready_timeout, admission.block_admission) == (3900, False)


@pytest.mark.parametrize(
    ("version", "body", "expected"),
    [
        ("v1beta2", "", (1800, None, False)),
        ("v1beta2", "waitForPodsReady: {recoveryTimeout: 0s}", (1800, "never", False)),
        ("v1beta2", "featureGates: {DisableWaitForPodsReady: true}", ("never", None, False)),
        ("v1beta1", "waitForPodsReady: {timeout: 10m}", ("never", None, False)),
        ("v1beta1", "waitForPodsReady: {enable: true}", (300, None, True)),
    ],
)
def test_waiting_for_pods_has_the_defaults_of_its_version(version, body, expected):
    admission = imported(configuration(body, version), FLAVOR + team("a")).scenario.admission
    assert (admission.pods_ready_timeout, admission.recovery_timeout, admission.block_admission) == expected


def test_an_excluded_prefix_covers_the_gpus_under_their_short_name():
    setup = FLAVOR + team("a", resourceGroups=[group({"gpu": 1}, "cpu")]) + node() + job("j", "a")
    assert started(imported(setup)) == {}
    assert started(imported(setup, configuration("resources: {excludeResourcePrefixes: [nvidia.com/]}"))) == {"j": 1}


def test_what_is_not_modelled_is_named_beside_the_results():
    result = imported(
        kueue("ResourceFlavor", "gpu", nodeLabels={"a": "b"}, topologyName="racks") + kueue("Topology", "racks"),
        team("a", admissionChecksStrategy={"admissionChecks": [{"name": "x"}]}, admissionScope={"admissionMode": "U"}),
        configuration("resources: {transformations: [{input: cpu}]}\nmultiKueue: {origin: x}"),
        job("j", "a", annotations={"kueue.x-k8s.io/job-min-parallelism": "1"}),
    )
    lines = "\n".join(result.scenario.ignored)
    for words in ("Topology-aware", "Admission checks", "fair sharing", "transformations", "MultiKueue", "Partial"):
        assert words in lines


def test_a_selector_takes_a_namespace_by_its_labels_or_on_trust_if_it_is_not_among_the_files():
    selector = {"matchLabels": {"team": "a"}}
    spaces = document("v1", "Namespace", "ours", {"labels": {"team": "a"}}) + document("v1", "Namespace", "theirs")
    entrances = "".join(local_queue("q", "a", namespace) for namespace in ("theirs", "unseen", "default"))
    result = imported(FLAVOR + cluster_queue("a", namespaceSelector=selector) + spaces + entrances)
    assert set(queues(result)["root.a"].namespaces) == {"ours", "unseen"}


def test_flavors_are_assumed_only_if_the_files_have_none_at_all():
    assert started(imported(team("a") + job("j", "a"))) == {"j": 1}
    assert started(imported(kueue("ResourceFlavor", "other") + team("a") + job("j", "a"))) == {}


def test_queues_alone_get_nodes_of_each_flavor_and_work_that_borrows_and_is_reclaimed():
    spot = {
        "nodeTaints": [{"key": "spot", "effect": "NoSchedule"}],
        "tolerations": [{"key": "spot", "operator": "Exists"}],
    }
    flavors = "".join(
        kueue("ResourceFlavor", name, nodeLabels=labels, **more)
        for name, labels, more in [
            ("a100", {"gpu": "a100"}, {}),
            ("t4", {"gpu": "t4"}, spot),
            ("x86", {"arch": "x86"}, {}),
        ]
    )
    spec = {"cohortName": "all", "preemption": {"reclaimWithinCohort": "Any"}}
    spec["resourceGroups"] = [group({"x86": 100}, "cpu"), group({"a100": 8, "t4": 8})]
    selector = {"matchLabels": {"team": "b"}}
    result = imported(flavors + cluster_queue("a", **spec) + cluster_queue("b", namespaceSelector=selector, **spec))
    events = simulate(result.scenario).events
    admitted = [each for each in events if isinstance(each, WorkloadAdmitted)]
    assert {amount.flavor for each in admitted for amount in each.quota} == {"a100", "t4"}
    assert sum(each.pods for each in admitted) == sum(isinstance(each, AskPlaced) for each in events)
    assert {each.job for each in events if isinstance(each, AskPreempted)} == {"stand-in-all.a"}
    assert not said(result, "Does not add up")


SETUP = FLAVOR + cluster_queue("a", cohortName="all") + cluster_queue("b", cohortName="all")
SETUP += local_queue("gpus", "a", "vision") + local_queue("gpus", "b", "speech") + local_queue("nightly", "b", "speech")
ROWS = TRACE + "".join(
    f"{name},{label},0s,1h,1\n"
    for name, label in [("cq", "A"), ("lq", "nightly"), ("ns", "vision"), ("both", "speech/gpus"), ("typo", "c")]
)


@pytest.mark.parametrize("order", ["together", "the trace last", "the queues last"])
def test_a_trace_may_name_a_cluster_queue_a_local_queue_or_a_namespace(order):
    rows = ROWS.replace("speech/gpus", "b") if order == "the queues last" else ROWS
    first, second = (SETUP, rows) if order == "the trace last" else (rows, SETUP)
    result = imported(first, second) if order == "together" else imported(second, into=imported(first).scenario)
    routes = {name: each.queue.removeprefix("root.") for name, each in jobs(result).items()}
    assert routes == {"cq": "all.a", "lq": "all.b", "ns": "all.a", "both": "all.b", "typo": "default"}
    assert started(result).keys() == {"cq", "lq", "ns", "both"}
    assert "(c)" in said(result, "Does not add up")


def test_a_label_that_could_mean_two_cluster_queues_is_refused():
    assert "line 2" in (message := refusal(SETUP, f"{TRACE}j,gpus,0s,1h,1\n"))
    assert "a and b" in message


def test_an_sacct_job_on_several_nodes_is_admitted_whole():
    rows = "JobID|Account|Submit|Start|End|Elapsed|State|AllocTRES\n" + "".join(
        f"{number}|a|2026-03-01T09:00:00|2026-03-01T09:00:00|2026-03-01T10:00:00|01:00:00|COMPLETED|gres/gpu=6,node=3\n"
        for number in (1, 2)
    )
    assert started(imported(SETUP, rows)) == {"1": 3}


def test_a_corrected_cluster_queue_takes_its_jobs_and_local_queues_to_its_new_cohort():
    opened = imported(
        FLAVOR + kueue("Cohort", "ml", parentName="org") + team("a", 1, cohortName="x") + job("j", "a", 3)
    )
    result = imported(cluster_queue("a", 3, cohortName="ml") + job("late", "a"), into=opened.scenario)
    assert list(queues(result)) == ["root.org.ml", "root.org.ml.a"]
    assert {each.queue for each in result.scenario.jobs} == {"root.org.ml.a"}
    assert started(result) == {"j": 3}


def test_either_systems_queues_replace_the_others_but_both_at_once_are_refused():
    setup, theirs = FLAVOR + team("research", 64), config("{name: research}")
    with_kueue = imported(setup, into=load_scenario("three-teams")).scenario
    assert (with_kueue.admission.kind, [each.path for each in with_kueue.scheduler.queues]) == (
        "kueue",
        ["root.research"],
    )
    assert "root.research" in {each.queue for each in with_kueue.jobs}
    back = imported(theirs, into=with_kueue).scenario
    assert (back.admission.kind, back.scheduler_kind) == ("none", "yunikorn")
    assert "separately" in refusal(setup, theirs)


def test_a_quota_under_another_name_for_the_gpus_is_pointed_out():
    assert GPU in imported(FLAVOR + team("a", resourceGroups=[group({"gpu": 1}, "gpu")])).scenario.ignored[0]


@pytest.mark.parametrize(("selector", "pods"), [({"team": "ml"}, {"j": 1}), ({"kubernetes.io/metadata.name": "a"}, {})])
def test_a_namespace_that_is_merged_in_later_is_selected_as_if_it_had_come_with_the_queues(selector, pods):
    first = FLAVOR + node() + cluster_queue("q", namespaceSelector={"matchLabels": selector})
    first += local_queue("q", "q", "a") + job("old", "q", namespace="a")
    later = local_queue("q", "q", "b") + job("j", "q", namespace="b")
    merged = imported(later, into=imported(first).scenario)
    assert started(merged) == started(imported(first + later)) == {"old": 1} | pods
