"""Kubernetes' workload controllers, with what stands between them and the scheduler: quotas and the kubelet."""

from ...scenario.model.children import children_of
from ...simulation.cluster import Cluster
from ...simulation.policies import Admission, WorkloadController


def start_controllers(cluster: Cluster, admission: Admission | None) -> WorkloadController | None:
    """None if no job needs more than the simulation does by itself. Then the controllers are not even loaded."""
    with_quotas = {quota.namespace for quota in cluster.scenario.resource_quotas}
    of_children = {name for child in children_of(cluster.scenario).values() for name in child.pods.names()}
    jobs = frozenset(
        job
        for job in cluster.jobs.values()
        if job.spec.controller
        or job.spec.node_name
        or job.spec.running_on
        or job.spec.namespace in with_quotas
        or job.spec.name in of_children
    )
    if admission and admission.jobs:
        from .gated_manager import GatedControllerManager

        variants = (variant for job in admission.jobs for variant in job.with_variants())
        return GatedControllerManager(cluster, jobs.union(variants), admission)
    if not jobs:
        return None
    from .manager import ControllerManager

    return ControllerManager(cluster, jobs)
