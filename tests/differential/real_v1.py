"""One whole pass of Ray's `StandardAutoscaler`, over a provider that only takes notes."""

from collections import Counter
from types import SimpleNamespace
from unittest import mock

from ray.autoscaler import tags
from ray.autoscaler._private import autoscaler, load_metrics
from ray.autoscaler._private.monitor import parse_resource_demands
from ray.autoscaler._private.prom_metrics import NullMetric
from ray.autoscaler.node_provider import NodeProvider
from ray.autoscaler.v2.utils import ResourceRequestUtil
from ray.core.generated.autoscaler_pb2 import ResourceRequestByCount
from ray.core.generated.common_pb2 import Bundle, PlacementStrategy
from ray.core.generated.gcs_pb2 import PlacementGroupTableData

from engine.simulation.state import NodeState
from tests.differential.situations import NOW


class Provider(NodeProvider):
    """A node's name serves as its address."""

    def __init__(self, nodes):
        self.nodes = {node.name: node for node in nodes}
        self.launched, self.terminated = Counter(), set()

    def non_terminated_nodes(self, tag_filters):
        return list(self.nodes)

    def node_tags(self, node_id):
        pool = self.nodes[node_id].pool
        return {
            tags.TAG_RAY_NODE_KIND: tags.NODE_KIND_HEAD if pool.is_head else tags.NODE_KIND_WORKER,
            tags.TAG_RAY_USER_NODE_TYPE: pool.spec.name,
            tags.TAG_RAY_NODE_STATUS: tags.STATUS_UP_TO_DATE,
        }

    def internal_ip(self, node_id):
        return node_id

    def create_node(self, node_config, node_tags, count):
        self.launched[node_tags[tags.TAG_RAY_USER_NODE_TYPE]] += count

    def terminate_node(self, node_id):
        self.terminated.add(node_id)


def real_pass(situation):
    """The launches in each pool, and the names of the nodes removed."""
    provider, config = Provider(situation.nodes()), _config(situation)
    clock = SimpleNamespace(time=lambda: NOW / 1000, asctime=str, localtime=str)
    with (
        mock.patch.multiple(
            autoscaler,
            time=clock,
            _get_node_provider=lambda *_: provider,
            validate_config=lambda _: None,  # It is slow, and the pass only logs what it finds.
            AUTOSCALER_STATUS_LOG=False,
        ),
        mock.patch.object(load_metrics, "time", clock),
    ):
        autoscaler.StandardAutoscaler(
            lambda: config,
            _metrics(situation),
            gcs_client=SimpleNamespace(drain_nodes=lambda ids, timeout: ids),
            max_failures=0,
            update_interval_s=0,
            prom_metrics=_NoMetrics(),
        ).update()
    return provider.launched, provider.terminated


class _NoMetrics:
    def __getattr__(self, name):
        return NullMetric()


def _config(situation):
    settings = situation.settings
    node_types = {
        pool.spec.name: {
            "resources": _total(situation, pool),
            "min_workers": 0 if pool.is_head else pool.spec.min,
            "max_workers": 0 if pool.is_head else pool.spec.max,
            "node_config": {},
        }
        for pool in situation.cluster.pools_and_head
    }
    switches = ["disable_node_updaters", "foreground_node_launch", "disable_launch_config_check"]
    return {
        "cluster_name": "differential",
        "provider": {"type": "external", "worker_liveness_check": False, **dict.fromkeys(switches, True)},
        "auth": {},
        "file_mounts": {},
        "cluster_synced_files": [],
        "worker_setup_commands": [],
        "worker_start_ray_commands": [],
        "available_node_types": node_types,
        "head_node_type": situation.cluster.head.spec.name,
        "max_workers": settings.max_workers,
        "idle_timeout_minutes": settings.idle_timeout / 60,
        "upscaling_speed": settings.upscaling_speed,
        "target_utilization_fraction": settings.target_utilization_fraction,
    }


def _total(situation, pool):
    return {"CPU": 0.0} | situation.named(pool.capacity)


def _metrics(situation):
    tasks, groups = Counter(), []
    for each in situation.demand():
        if each.group:
            bundles = [Bundle(unit_resources=situation.named(each.job.shape.amounts))] * each.count
            groups.append(PlacementGroupTableData(strategy=PlacementStrategy.Value(each.group), bundles=bundles))
        else:
            tasks[each.job.shape] += each.count
    waiting = parse_resource_demands(
        ResourceRequestByCount(request=ResourceRequestUtil.make(situation.named(shape.amounts)), count=count)
        for shape, count in tasks.items()
    )
    metrics = load_metrics.LoadMetrics()
    for node in situation.nodes():
        if node.state is NodeState.READY:
            free = situation.named(node.free, among=node.pool.capacity)
            idle = 0 if node.idle_since is None else (NOW - node.idle_since) / 1000
            metrics.update(node.name, node.name.encode(), _total(situation, node.pool), free, idle, waiting, [], groups)
    request = situation.cluster.standing_request
    metrics.set_resource_requests([situation.named(shape.amounts) for shape, count in request for _ in range(count)])
    return metrics
