"""Reads Cluster Autoscaler's configuration, and its annotations on nodes and pods."""

from collections.abc import Collection

from ....formats import Found, Importer
from ....kubernetes.manifests.objects import of_one_kind
from ....kubernetes.manifests.pods import Manifests
from .command_line import is_autoscaler_workload
from .configuration import READERS, Configuration, read_flags
from .node_groups import mark_nodes, size_node_groups
from .pods import ClusterAutoscalerPodReader, give_system_pods_their_age

__all__ = ["ClusterAutoscalerImporter", "ClusterAutoscalerPodReader"]


class ClusterAutoscalerImporter(Importer):
    readers = READERS
    guide = "Cluster Autoscaler", "Its Deployment or Helm values, with `kubectl get nodes -o yaml` and its ConfigMaps"
    kubectl_get = (
        "configmaps cluster-autoscaler-status cluster-autoscaler-priority-expander -n kube-system --ignore-not-found",
    )
    pools_share_a_file = False

    def after_workloads(self, found: Found) -> None:
        """A dump of pods alone has the flags too."""
        give_system_pods_their_age(found)
        configuration = found.shared(Configuration)
        if not configuration.has_flags:
            pods = of_one_kind("Pod", found.shared(Manifests).objects)
            if pod := next((pod for pod in pods if is_autoscaler_workload(pod.value, "Pod")), None):
                read_flags(pod, found)
        if configuration.origin is not None and not configuration.has_flags:
            found.report.assumed("The files do not give Cluster Autoscaler's flags, so it has its defaults.")

    def after_node_groups(self, found: Found, labelled: Collection[str]) -> None:
        mark_nodes(found)
        size_node_groups(found, labelled)
