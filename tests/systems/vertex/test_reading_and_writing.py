"""Reading a Vertex AI persistentResource, and writing the SDK's call."""

import json
import re
import sys
from types import SimpleNamespace

import pytest

from engine.exporting.files import export
from engine.notation.errors import ScenarioError
from engine.run import simulate
from engine.scenario.editing.paths import with_settings
from tests.formats.support import imported, pools, said

T4 = {"machineType": "n1-standard-8", "acceleratorType": "NVIDIA_TESLA_T4", "acceleratorCount": 2}
PLAIN = {"machineType": "n1-standard-16"}
HEAD = {"id": "head-node", "replicaCount": "1", "machineSpec": PLAIN}


def resource(*listed, ray=None, **more):
    return {"resourcePools": listed, "resourceRuntimeSpec": {"raySpec": ray or {}}, **more}


def scaled(name, spec, least, most):
    return {"id": name, "machineSpec": spec, "autoscalingSpec": {"minReplicaCount": least, "maxReplicaCount": most}}


def read(data):
    return imported(json.dumps(data))


def workers_at_start(scenario):
    return {name: pool["ready"] for name, pool in simulate(scenario).snapshot(0)["pools"].items()}


def sdk_call(scenario, monkeypatch):
    sdk = SimpleNamespace(Resources=dict, AutoscalingSpec=dict, create_ray_cluster=dict)
    monkeypatch.setitem(sys.modules, "vertex_ray", sdk)
    monkeypatch.setitem(sys.modules, "google.cloud", SimpleNamespace(aiplatform=SimpleNamespace(init=dict)))
    names = {}
    exec(export(scenario, "vertex").text, names)
    return names


def test_autoscaled_pools_come_with_their_machines_and_limits():
    scenario = read(resource(HEAD, scaled("t4", T4, "1", "3"), network="vpc")).scenario
    (pool,), settings = scenario.pools, scenario.autoscaler
    assert (pool.min, pool.max, pool.machine_type, pool.accelerator_count) == (1, 3, "n1-standard-8", 2)
    assert (settings.mode, settings.vpc_peering, settings.head_machine_type) == ("auto", True, "n1-standard-16")


def test_the_python_clients_spelling_and_a_list_reply_give_the_same():
    data = resource(HEAD, scaled("t4", T4, "1", "3"))
    snake = re.sub(r'"[a-z]\w+":', lambda key: re.sub("[A-Z]", lambda c: f"_{c[0].lower()}", key[0]), json.dumps(data))
    expected = read(data).scenario.pools
    assert imported(snake).scenario.pools == read({"persistentResources": [data]}).scenario.pools == expected


@pytest.mark.parametrize("spec", [PLAIN, T4])
def test_the_heads_pool_counts_the_head(spec):
    by_hand = resource({"id": "all", "replicaCount": "4", "machineSpec": spec})
    assert workers_at_start(read(by_hand).scenario) == {"all": 3}
    assert workers_at_start(read(resource(scaled("all", spec, "3", "9"))).scenario) == {"all": 2}


def test_another_pool_of_the_heads_machine_type_does_not_count_it():
    data = resource(scaled("w", PLAIN, "2", "5"), HEAD, ray={"headNodeResourcePoolId": "head-node"})
    assert workers_at_start(read(data).scenario) == {"w": 2}


def test_built_in_gpus_are_not_added_again():
    spec = {"machineType": "a2-highgpu-4g", "acceleratorType": "NVIDIA_TESLA_A100", "acceleratorCount": 4}
    assert read(resource(HEAD, scaled("a", spec, "0", "2"))).scenario.pools[0].accelerator_count == 0


def test_what_the_catalogue_lacks_gets_a_stand_in_and_a_line_in_the_report():
    k80 = T4 | {"machineType": "n1-highmem-4", "acceleratorType": "NVIDIA_TESLA_K80"}
    result = read(resource(HEAD, scaled("k80", k80, "0", "2"), scaled("tpu", {"machineType": "cloud-tpu"}, "0", "2")))
    assert pools(result.scenario)["k80"].price_per_hour > 0
    assert all(name in said(result, "Assumed") for name in ("NVIDIA_TESLA_K80", "cloud-tpu"))


def test_a_resource_that_is_not_ray_is_refused():
    with pytest.raises(ScenarioError, match="no raySpec"):
        read({"resourcePools": [HEAD]})


def test_the_snippet_asks_the_sdk_for_the_tuned_cluster(monkeypatch):
    scenario = read(
        resource(HEAD, scaled("t4", T4, "1", "3"), scaled("l4", {"machineType": "g2-standard-48"}, "0", "2"))
    )
    call = sdk_call(with_settings(scenario.scenario, {"pools[t4].max": 7}), monkeypatch)["cluster"]
    t4, l4 = call["worker_node_types"]
    assert call["head_node_type"] == {"machine_type": "n1-standard-16"}
    assert t4["autoscaling_spec"] == {"min_replica_count": 1, "max_replica_count": 7}
    assert (l4["accelerator_type"], l4["accelerator_count"]) == ("NVIDIA_L4", 4)
    assert "network" not in call


def test_names_stay_text_in_the_snippet(monkeypatch):
    name = '"); raise SystemExit("\\ é 😀'
    scenario = read(resource(HEAD, {"id": name, "replicaCount": "2", "machineSpec": T4}, displayName='9 "\nimport os'))
    names = sdk_call(scenario.scenario, monkeypatch)
    assert names["worker_node_types"][name]["node_count"] == 2
    assert names["cluster"]["cluster_name"] == "import-os"
