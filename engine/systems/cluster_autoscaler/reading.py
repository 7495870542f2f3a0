"""Reads Cluster Autoscaler's annotation on pods."""

from ...formats import Data, Found
from ...kubernetes.manifests.pods import Pod, PodReader


class ClusterAutoscalerPodReader(PodReader):
    def job_fields(self, pod: Pod, found: Found) -> Data:
        return {"safe_to_evict": pod.annotation("cluster-autoscaler.kubernetes.io/safe-to-evict").text() != "false"}
