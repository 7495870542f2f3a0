"""Reading KubeRay's objects."""

import pytest
import yaml

from engine.notation.errors import ScenarioError
from tests.formats.support import RAY_CLUSTER, imported, indented, pools, said
from tests.support import Mentions

FIXED = RAY_CLUSTER.replace("  enableInTreeAutoscaling: true\n", "")


def with_group(lines):
    return imported(RAY_CLUSTER.replace("      rayStartParams: {}\n", indented(lines, 6) + "\n"))


def inside(kind, key):
    head, spec = RAY_CLUSTER.split("\nspec:\n")
    return f"{head.replace('RayCluster', kind)}\nspec:\n  {key}:\n{indented(spec, 2)}"


@pytest.mark.parametrize(
    "text", [RAY_CLUSTER, inside("RayJob", "rayClusterSpec"), inside("RayService", "rayClusterConfig")]
)
def test_worker_groups_are_pools_under_kuberays_defaults(text):
    scenario = imported(text).scenario
    (pool,), settings = scenario.pools, scenario.autoscaler
    assert (pool.min, pool.initial, pool.max, pool.resources) == (1, 2, 8, {"cpu": 4, "memory": 8 * 10**9})
    assert (settings.kind, settings.version, settings.idle_timeout, settings.upscaling_speed) == ("ray", "v2", 60, 1000)
    assert settings.head["cpu"] == 0


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('rayStartParams: {num-cpus: "9", num-gpus: "1"}', {"cpu": 9, "gpu": 1}),
        ('rayStartParams: {num-cpus: "9"}\nresources: {CPU: 2500m, disk: "3"}', {"cpu": 3, "disk": 3}),
        (r"""rayStartParams: {resources: '"{\"disk\": 5}"'}""", {"cpu": 4, "disk": 5}),
    ],
)
def test_a_groups_resources_win_over_its_start_parameters_and_those_over_the_container(lines, expected):
    assert with_group(lines).scenario.pools[0].resources == {"memory": 8 * 10**9, **expected}


def test_a_replica_of_several_hosts_is_so_many_nodes():
    result = with_group("numOfHosts: 4")
    (pool,) = result.scenario.pools
    assert (pool.min, pool.initial, pool.max) == (4, 8, 32)
    assert said(result, "Ignored") == Mentions("host", "replica", "small")


def test_replicas_are_held_between_the_min_and_the_max():
    assert imported(RAY_CLUSTER.replace("replicas: 2", "replicas: 50")).scenario.pools[0].initial == 8


def test_a_ray_before_2_47_has_autoscaler_v1():
    assert imported(RAY_CLUSTER.replace('"2.52.0"', '"2.9.0"')).scenario.autoscaler.version == "v1"


def test_without_autoscaling_nothing_scales_and_the_head_is_a_pool_of_one():
    scenario = imported(FIXED).scenario
    assert (scenario.autoscaler.kind, scenario.scheduler_kind) == ("none", "ray")
    assert {name: pool.initial for name, pool in pools(scenario).items()} == {"headgroup": 1, "small": 2}


def test_custom_resources_that_are_not_json_are_refused_with_their_line():
    with pytest.raises(ScenarioError, match=r"line 23, spec.workerGroupSpecs\[0\].rayStartParams.resources"):
        with_group("rayStartParams: {resources: disk=5}")


def test_a_device_that_ray_is_not_told_of_is_named():
    template = {"spec": {"containers": [{"resources": {"limits": {"cpu": 4, "aws.amazon.com/neuron": 1}}}]}}
    cluster = yaml.safe_load(RAY_CLUSTER)
    cluster["spec"]["workerGroupSpecs"][0]["template"] = template
    assert "aws.amazon.com/neuron" in said(imported(yaml.safe_dump(cluster)), "Ignored")
