"""Importing an exported file gives the same settings, whether it was written anew or into an original."""

import pytest
from hypothesis import assume, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from engine.exporting.files import export
from engine.notation.errors import ScenarioError
from engine.run import simulate
from engine.scenario.checks.validation import from_data
from engine.simulation.events import NodeLaunched
from engine.systems.ray.reading.clusters import is_marker
from tests.formats import support as files
from tests.formats.support import imported, pools
from tests.strategies import LEAVES, queues

FEWER = hypothesis_settings(max_examples=hypothesis_settings().max_examples // 3)
"""Each example writes a file and imports it."""

NAMES = st.sampled_from(["gpu", "cheap", "small", "no", "1e3", "head", "a: b", "it's #1", "{x}", "é", "12"])
LABELS = st.dictionaries(st.sampled_from(["zone", "example.com/tier"]), st.sampled_from(["a", "true", "010", "on"]))
SECONDS = st.sampled_from([0, 20, 45, 90, 600, 86400])
SIZES = st.fixed_dictionaries(
    {"cpu": st.integers(1, 64)},
    optional={
        "memory": st.sampled_from(["1Gi", "8G", 1234567891]),
        "gpu": st.integers(1, 8),
        "TPU": st.just(4),
        "disk": st.just(2),
    },
)


def valid(data):
    try:
        return from_data(data)
    except ScenarioError:
        return assume(False)


def again(scenario, key, original):
    return imported(export(scenario, key, original and ("mine.yaml", original.encode())).text).scenario


def fields(section, names):
    values = {name: getattr(section, name) for name in names.split()}
    return {
        name: {k: v for k, v in value.items() if v and not is_marker(k)} if isinstance(value, dict) else value
        for name, value in values.items()
    }


def pool_fields(scenario, names):
    return {name: fields(pool, names) for name, pool in pools(scenario).items()}


@st.composite
def ray_pools(draw, version, **more):
    """With only the settings that this version of the autoscaler takes."""
    listed = []
    for name in draw(st.lists(NAMES, min_size=1, max_size=3, unique=True)):
        least = draw(st.integers(0, 2))
        counts = {"min": least, "max": least + draw(st.integers(0, 9))}
        rare = {"labels": LABELS} if version != "1.3" else {}
        rare |= {"idle_timeout": SECONDS, "priority": st.integers(-1, 2)} if version == "v2" else {}
        listed.append(
            {"name": name, **counts, **draw(st.fixed_dictionaries({"resources": SIZES}, optional=rare | more))}
        )
    return listed


@pytest.mark.parametrize("original", [None, files.CONFIG_MAP, files.OLD_QUEUES], ids=["new", "config map", "old units"])
@FEWER
@given(st.data())
def test_queues_come_back_the_same(original, data):
    listed = [
        data.draw(queues(path)) for path in data.draw(st.lists(st.sampled_from(["root.org", *LEAVES]), unique=True))
    ]
    amounts = {"cpu": data.draw(st.sampled_from([0.25, 3, 150000])), "memory": data.draw(st.sampled_from(["5M", "3G"]))}
    listed.append({"path": "root.research", "max": amounts | {"example.com/fpga": 2}})
    order = {
        "node_sort": data.draw(st.sampled_from(["fair", "binpacking"])),
        "quota_preemption": data.draw(st.booleans()),
    }
    scenario = valid({"scheduler": {"queues": listed, **order}})
    result = again(scenario, "yunikorn", original)
    assert fields(result.scheduler, " ".join(order)) == fields(scenario.scheduler, " ".join(order))
    assert all(dict(result.queue_tree()[path]) == dict(queue) for path, queue in scenario.queue_tree().items())
    assert result.queue_tree().keys() - scenario.queue_tree().keys() <= {"root.default"}


@pytest.mark.parametrize(
    "original", [None, files.LAUNCHER, "cluster_name: c\nprovider: {type: aws}"], ids=["new", "original", "no nodes"]
)
@FEWER
@given(st.data())
def test_a_launcher_file_comes_back_the_same(original, data):
    version = data.draw(st.sampled_from(["v2"] if original else ["v2", "v1", "1.3"]))
    listed = data.draw(ray_pools(version, spot=st.booleans(), machine_type=st.sampled_from(["m5.large", "p3.8xlarge"])))
    for pool in (pool for pool in listed if "machine_type" in pool):
        pool["resources"] = {"memory": "3Gi", "gpu": 0} | pool["resources"]
    settings = {
        "version": st.just(version),
        "max_workers": st.integers(6, 30),
        "idle_timeout": SECONDS,
        "head": SIZES,
        "upscaling_speed": st.sampled_from([0, 0.5, 1, 99]),
    }
    scenario = valid({"pools": listed, "autoscaler": {"kind": "ray", **data.draw(st.fixed_dictionaries(settings))}})
    result, names = again(scenario, "ray", original), "min max resources labels idle_timeout priority spot"
    assert pool_fields(result, names) == pool_fields(scenario, names)
    assert all(pool.machine_type in (None, pools(result)[pool.name].machine_type) for pool in scenario.pools)
    assert fields(result.autoscaler, " ".join(settings)) == fields(scenario.autoscaler, " ".join(settings))


@pytest.mark.parametrize("original", [None, files.OLD_LAUNCHER], ids=["new", "original"])
@FEWER
@given(st.integers(0, 3), st.integers(0, 3), st.booleans(), st.sampled_from([0.5, 0.8]), SIZES)
def test_a_launcher_file_for_ray_1_0_comes_back_the_same(original, least, more, spot, fraction, size):
    pool = {"name": "worker", "min": least, "initial": least + more, "max": 7, "spot": spot, "resources": size}
    settings = {"version": "1.0", "max_workers": 7, "target_utilization_fraction": fraction, "head": size}
    scenario = valid({"pools": [pool], "autoscaler": {"kind": "ray", **settings}})
    result, names = again(scenario, "ray", original), "min initial_nodes max resources spot"
    assert pool_fields(result, names) == pool_fields(scenario, names)
    assert fields(result.autoscaler, " ".join(settings)) == fields(scenario.autoscaler, " ".join(settings))


RECENT_CLUSTER = files.RAY_CLUSTER.replace("2.52.0", "2.61.0")
OVERRIDDEN = [
    RECENT_CLUSTER.replace("rayStartParams: {}", each)
    for each in (
        'rayStartParams: {num-cpus: "9", num-gpus: "2", memory: "5"}',
        'resources: {CPU: "2", TPU: "1", x: "1"}',
    )
]


@pytest.mark.parametrize(
    "original", [None, RECENT_CLUSTER, *OVERRIDDEN], ids=["new", "limits", "parameters", "resources"]
)
@FEWER
@given(st.data())
def test_worker_groups_come_back_the_same(original, data):
    version = data.draw(st.sampled_from(["v1", "v2"]))
    listed = data.draw(ray_pools(version))
    for pool in listed:
        pool |= {
            "initial": data.draw(st.integers(pool["min"], pool["max"])),
            "max": data.draw(st.sampled_from([pool["max"], None])),
        }
    settings = {
        "version": st.just(version),
        "idle_timeout": SECONDS,
        "head": SIZES | st.just({"cpu": 0}),
        "upscaling_speed": st.sampled_from([1, 1000]),
        "interval": st.sampled_from([None, 10]),
    }
    scenario = valid({"pools": listed, "autoscaler": {"kind": "ray", **data.draw(st.fixed_dictionaries(settings))}})
    result, names = again(scenario, "kuberay", original), "min initial_nodes max resources labels idle_timeout priority"
    assert pool_fields(result, names) == pool_fields(scenario, names)
    assert fields(result.autoscaler, " ".join(settings)) == fields(scenario.autoscaler, " ".join(settings))


REQUIREMENTS = [
    {"key": "karpenter.sh/capacity-type", "values": ["spot", "on-demand"]},
    {"key": "karpenter.k8s.aws/instance-family", "values": ["m5", "r5"], "min_values": 2},
    {"key": "karpenter.k8s.aws/instance-cpu", "operator": "Gt", "values": ["2"]},
    {"key": "karpenter.k8s.aws/instance-gpu-count", "operator": "DoesNotExist"},
    {"key": "topology.kubernetes.io/zone", "operator": "NotIn", "values": ["no"]},
]
BUDGETS = [{"nodes": "20%"}, {"nodes": "0", "reasons": ["Empty"], "schedule": "0 9 * * mon-fri", "duration": "8h30m"}]
NODE_POOL_FIELDS = {
    "requirements": st.lists(st.sampled_from(REQUIREMENTS), unique_by=str),
    "weight": st.integers(1, 100),
    "limits": st.fixed_dictionaries(
        {}, optional={"cpu": st.sampled_from([64, 1000.5]), "memory": st.just("1Ti"), "nodes": st.just(9)}
    ),
    "labels": LABELS,
    "taints": st.lists(st.sampled_from(["gpu", "team=a", "b=true:NoExecute"]), unique=True),
    "consolidation_policy": st.sampled_from(["WhenEmpty", "Balanced"]),
    "consolidate_after": SECONDS | st.just("never"),
    "budgets": st.lists(st.sampled_from(BUDGETS), max_size=2),
    "expire_after": st.sampled_from(["never", "9d", "100h1s"]),
    "termination_grace_period": SECONDS,
    "do_not_disrupt": st.booleans(),
}


@pytest.mark.parametrize("original", [None, files.NODE_POOL], ids=["new", "original"])
@FEWER
@given(NAMES, st.fixed_dictionaries({}, optional=NODE_POOL_FIELDS))
def test_a_node_pool_comes_back_the_same(original, name, settings):
    scenario = valid(
        {"pools": [{"name": name, **settings}], "autoscaler": {"kind": "karpenter"}, "imported_labels": ["team"]}
    )
    result, names = again(scenario, "karpenter", original), " ".join(NODE_POOL_FIELDS).removeprefix("requirements")
    assert pool_fields(result, names) == pool_fields(scenario, names)
    assert set(result.pools[0].requirements) == set(scenario.pools[0].requirements)


@pytest.mark.parametrize("name", ["LAUNCHER", "OLD_LAUNCHER", "RAY_CLUSTER", "NODE_POOL", "PROVISIONER"])
def test_an_imported_cluster_is_seen_to_grow(name):
    run = simulate(imported(getattr(files, name)).scenario)
    assert any(isinstance(event, NodeLaunched) and event.time > 0 for event in run.events)
