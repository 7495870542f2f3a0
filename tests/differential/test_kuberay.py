"""Seeded RayClusters go to Ray's own KubeRay code, which must give the node types that the import gives."""

import json
import random

import pytest

from engine.notation.quantities import resource_name
from engine.scenario.model.children import children_of
from tests.importing.support import imported

config = pytest.importorskip("ray.autoscaler._private.kuberay.autoscaling_config")

NODE = "{apiVersion: v1, kind: Node, metadata: {name: n}, status: {allocatable: {cpu: 64, memory: 256Gi}}}"
AMOUNTS = {
    "cpu": ["250m", "1", "1500m", 2, "7.5", "16"],
    "memory": ["512Mi", "1G", "1.5Gi", "2e9", "64Gi"],
    "nvidia.com/gpu": [0, "1", 4],
    "amd.com/gpu": ["2"],
    "google.com/tpu": ["0", "4"],
    "ephemeral-storage": ["10Gi"],
}


def some(draw, choices, chance=0.5):
    return {key: draw.choice(values) for key, values in choices.items() if draw.random() < chance}


def group(draw):
    sides = {side: some(draw, AMOUNTS) for side in ("limits", "requests")}
    sides[draw.choice(list(sides))]["cpu"] = draw.choice(AMOUNTS["cpu"])
    containers = [{"name": "ray", "resources": sides}]
    containers += [{"name": "logs", "resources": {"requests": some(draw, AMOUNTS, 0.3)}}] * (draw.random() < 0.3)
    custom = json.dumps(json.dumps(some(draw, {"disk": [1, 5], "TPU": [8]})))
    params = {"num-cpus": ["0", "3"], "num-gpus": ["0", "2"], "memory": ["1000000000"], "resources": [custom]}
    own = {"CPU": ["0", "2500m"], "GPU": ["1"], "memory": ["3Gi"], "TPU": ["4"], "disk": ["2"]}
    stated = {"resources": some(draw, own)} if draw.random() < 0.3 else {"rayStartParams": some(draw, params, 0.3)}
    return stated | {"template": {"spec": {"containers": containers}}}


def worker(draw, name):
    least = draw.randrange(3)
    sizes = {
        "groupName": name,
        "replicas": draw.randrange(5),
        "minReplicas": least,
        "maxReplicas": least + draw.randrange(9),
    }
    rare = {"numOfHosts": [1, 2, 4], "idleTimeoutSeconds": [0, 90], "priority": [0, 5], "labels": [{"zone": "a"}]}
    return group(draw) | sizes | some(draw, rare, 0.3)


def ray_cluster(seed):
    draw = random.Random(seed)
    options = some(
        draw, {"idleTimeoutSeconds": [0, 45, 600], "upscalingMode": ["Default", "Aggressive", "Conservative"]}
    )
    spec = {
        "rayVersion": "2.61.0",
        "enableInTreeAutoscaling": True,
        "autoscalerOptions": options | {"version": "v2"},
        "headGroupSpec": group(draw),
        "workerGroupSpecs": [worker(draw, f"g{number}") for number in range(draw.randrange(4))],
    }
    return {"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": {"name": "r", "namespace": "n"}, "spec": spec}


def offered(resources):
    return {resource_name(name): amount for name, amount in resources.items() if amount}


@pytest.mark.parametrize("seed", range(150))
def test_a_ray_cluster_has_the_node_types_that_ray_derives_both_alone_and_inside_kubernetes(seed):
    text = json.dumps(ray_cluster(seed))
    real = config._derive_autoscaling_config_from_ray_cr(json.loads(text))
    types = real["available_node_types"]
    head = types.pop(real["head_node_type"])
    expected = {
        name: (
            offered(each["resources"]),
            each["min_workers"],
            each["max_workers"],
            each["labels"],
            each.get("idle_timeout_s"),
            each.get("priority", 0),
        )
        for name, each in types.items()
    }
    for scenario in (imported(text).scenario, children_of(imported(text, NODE).scenario)["r"].scenario):
        pools = (pool for pool in scenario.pools if not pool.name.startswith("stand-in"))
        ours = {p.name: (offered(p.resources), p.min, p.max, p.labels, p.idle_timeout, p.priority) for p in pools}
        assert (ours, offered(scenario.autoscaler.head)) == (expected, offered(head["resources"]))
        assert scenario.autoscaler.idle_timeout == pytest.approx(real["idle_timeout_minutes"] * 60)
        assert scenario.autoscaler.upscaling_speed == real["upscaling_speed"]
