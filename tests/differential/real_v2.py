"""One decision of Ray's v2 `ResourceDemandScheduler`, which comes before the launch limit, and that limit."""

import random
from collections import Counter
from types import SimpleNamespace
from unittest import mock

from ray.autoscaler.v2.instance_manager.config import NodeTypeConfig
from ray.autoscaler.v2.instance_manager.reconciler import Reconciler
from ray.autoscaler.v2.scheduler import ResourceDemandScheduler, SchedulingRequest
from ray.autoscaler.v2.schema import AutoscalerInstance
from ray.autoscaler.v2.utils import ResourceRequestUtil
from ray.core.generated import autoscaler_pb2
from ray.core.generated.common_pb2 import LabelSelectorOperator
from ray.core.generated.instance_manager_pb2 import Instance, NodeKind, TerminationRequest

from engine.simulation.state import NodeState
from tests.differential.situations import NOW

_CONSTRAINTS = {
    "STRICT_PACK": ResourceRequestUtil.PlacementConstraintType.AFFINITY,
    "STRICT_SPREAD": ResourceRequestUtil.PlacementConstraintType.ANTI_AFFINITY,
}
_BEST_NODE = ResourceDemandScheduler._sched_best_node


def real_decision(situation, shuffle):
    """Nodes added and removed in each pool, and what was refused, with every order that breaks a tie shuffled.

    None if a min would take the cluster over its max, on which Ray's reconciler fails an assertion.
    """
    draw = random.Random(shuffle)

    def mixed(items):
        return draw.sample(list(items), len(items))

    def best_node(requests, nodes, *rest):
        draw.shuffle(nodes)
        return _BEST_NODE(requests, nodes, *rest)

    tasks, groups = _demand(situation)
    bundles = [_by_count(situation, shape, count) for shape, count in situation.cluster.standing_request]
    standing = [autoscaler_pb2.ClusterResourceConstraint(resource_requests=bundles)] if bundles else []
    request = SchedulingRequest(
        disable_launch_config_check=True,
        node_type_configs={pool.spec.name: _type(situation, pool) for pool in mixed(situation.cluster.pools_and_head)},
        max_num_nodes=situation.settings.max_workers + 1,
        idle_timeout_s=situation.settings.idle_timeout,
        resource_requests=mixed(tasks),
        gang_resource_requests=mixed(groups),
        cluster_resource_constraints=standing,
        current_instances=mixed(_instances(situation)),
    )
    with mock.patch.object(ResourceDemandScheduler, "_sched_best_node", staticmethod(best_node)):
        reply = ResourceDemandScheduler().schedule(request)
    if any(each.instance_status == Instance.UNKNOWN for each in reply.to_terminate):
        return None
    answer = Counter({("added", each.instance_type): each.count for each in reply.to_launch})
    for each in reply.to_terminate:
        answer["idle" if each.cause == TerminationRequest.Cause.IDLE else "above a max", each.instance_type] += 1
    answer["refused", "request"] = len(reply.infeasible_cluster_resource_constraints)
    answer["refused", "group"] = len(reply.infeasible_gang_resource_requests)
    return +answer


def real_launches(queued, running, speed):
    """Both are lists of pool names, one for each node; the queue has its oldest first."""
    manager = SimpleNamespace(get_first_status_transition_time_ns=lambda *_: 0)
    queue, up = ([Instance(instance_type=name) for name in names] for names in (queued, running))
    sent = Reconciler._compute_to_launch(manager, queue, [], up, speed, max_concurrent_launches=10)
    return +Counter({name: len(instances) for name, instances in sent.items()})


def _type(situation, pool):
    return NodeTypeConfig(
        name=pool.spec.name,
        min_worker_nodes=0 if pool.is_head else pool.spec.min,
        max_worker_nodes=1 if pool.is_head else pool.spec.max,
        idle_timeout_s=pool.spec.idle_timeout,
        priority=pool.spec.priority,
        resources=situation.named(pool.capacity),
        labels=dict(pool.spec.labels),
    )


def _instances(situation):
    instances = []
    for node in situation.nodes():
        pool, running = node.pool, node.state is NodeState.READY
        instance = Instance(
            instance_id=node.name,
            instance_type=pool.spec.name,
            status=Instance.RAY_RUNNING if running else Instance.ALLOCATED,
            node_id=node.name if running else "",
            node_kind=NodeKind.HEAD if pool.is_head else NodeKind.WORKER,
        )
        state = autoscaler_pb2.NodeState(
            total_resources=situation.named(pool.capacity),
            available_resources=situation.named(node.free, among=pool.capacity),
            labels=pool.spec.labels,
            idle_duration_ms=0 if node.idle_since is None else NOW - node.idle_since,
        )
        instances.append(AutoscalerInstance(im_instance=instance, ray_node=state if running else None))
    for number, pool in enumerate(situation.queued.elements()):
        instance = Instance(
            instance_id=str(number), instance_type=pool.spec.name, status=Instance.QUEUED, node_kind=NodeKind.WORKER
        )
        instances.append(AutoscalerInstance(im_instance=instance))
    return instances


def _demand(situation):
    tasks, groups = [], []
    for each in situation.demand():
        if each.group:
            constraints = [(_CONSTRAINTS[each.group], each.job.spec.name, "")] if each.group in _CONSTRAINTS else None
            bundle = _request(situation, each.job.shape, constraints)
            groups.append(autoscaler_pb2.GangResourceRequest(requests=[bundle] * each.count))
        else:
            tasks.append(_by_count(situation, each.job.shape, each.count))
    return tasks, groups


def _by_count(situation, shape, count):
    return autoscaler_pb2.ResourceRequestByCount(request=_request(situation, shape), count=count)


def _request(situation, shape, constraints=None):
    conditions = [_condition(label, text) for label, text in shape.selector.items()]
    return ResourceRequestUtil.make(situation.named(shape.amounts), constraints, [conditions] if conditions else None)


def _condition(label, text):
    operator = LabelSelectorOperator.Value("LABEL_OPERATOR_NOT_IN" if text.startswith("!") else "LABEL_OPERATOR_IN")
    return label, operator, text.lstrip("!").removeprefix("in(").removesuffix(")").split(",")
