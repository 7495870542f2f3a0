"""Reads KubeRay's objects."""

from ....formats import Data, Found, Importer
from ....kubernetes.manifests.objects import controller_of
from ....kubernetes.manifests.pods import Manifests, Pod, PodReader
from .ray_clusters import GROUP_LABEL, KUBERAY, NODE_TYPE_LABEL


class KubeRayImporter(Importer):
    readers = (KUBERAY,)
    guide = "KubeRay", "A RayCluster, RayJob or RayService"


class KubeRayPodReader(PodReader):
    def job_fields(self, pod: Pod, found: Found) -> Data:
        cluster = controller_of(pod.owner) if pod.owner["kind"].text() == "Pod" else None
        if cluster is None or cluster.kind != "RayCluster":
            return {}
        return {"application": f"{cluster.namespace}/{cluster.name}", "driver": self.role(pod) == "head"}

    def role(self, pod: Pod) -> str:
        return "head" if pod.label(NODE_TYPE_LABEL).text() == "head" else pod.label(GROUP_LABEL).text()

    def why_left_out(self, pod: Pod, found: Found) -> str:
        is_ray = pod.made_by == "RayCluster" and not found.is_kubernetes
        if is_ray and controller_of(pod.owner) in found.shared(Manifests).objects:
            return "The pods of a RayCluster that is among the files are its nodes."
        return ""
