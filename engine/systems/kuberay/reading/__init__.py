"""Reads KubeRay's objects, and the values of its Helm chart."""

from ....formats import Data, Found, Importer
from ....kubernetes.manifests.objects import controller_of
from ....kubernetes.manifests.pods import Pod, PodReader
from ....scenario.model.scenario import Scenario
from .child_clusters import leave_pods_to_kuberay
from .dumps import defer_gated_growth, keep_pod
from .moving import move_inside, report_move, settle_moved
from .objects import GROUP_LABEL, NODE_TYPE_LABEL, RayObjects, is_from_ray_cluster, survey
from .ray_clusters import HELM_VALUES, INSIDE_KUBERNETES, KUBERAY
from .tasks import adopt_status, adopt_trace, keep_task_names_apart


class KubeRayImporter(Importer):
    readers = (KUBERAY, HELM_VALUES)
    guide = "KubeRay", "RayClusters, RayJobs and RayServices, or the ray-cluster chart's Helm values"
    kubectl_get = ("rayclusters,rayjobs,rayservices -A",)

    def before_workloads(self, found: Found) -> None:
        survey(found)
        if found.opened and (name := found.shared(RayObjects).moved):
            report_move(found.opened, name, found)
            found.opened = move_inside(found.opened, name)

    def after_workloads(self, found: Found) -> None:
        if found.opened and found.shared(RayObjects).moved:
            found.opened = settle_moved(found.opened, found)
        leave_pods_to_kuberay(found)
        adopt_trace(found)
        adopt_status(found)
        if found.admission_policy.kind == "kueue":
            defer_gated_growth(found)
        keep_task_names_apart(found)

    def in_terms_of(self, new: Scenario, earlier: Scenario) -> Scenario:
        if not (new.ray_clusters and is_from_ray_cluster(earlier)):
            return earlier
        names = [each.name for each in new.ray_clusters]
        return move_inside(earlier, earlier.name if earlier.name in names else names[0])


class KubeRayPodReader(PodReader):
    workloads = (INSIDE_KUBERNETES,)

    def job_fields(self, pod: Pod, found: Found) -> Data:
        cluster = controller_of(pod.owner) if pod.owner["kind"].text() == "Pod" else None
        if cluster is None or cluster.kind != "RayCluster":
            return {}
        return {"application": f"{cluster.namespace}/{cluster.name}", "driver": self.role(pod) == "head"}

    def role(self, pod: Pod) -> str:
        return "head" if pod.label(NODE_TYPE_LABEL).text() == "head" else pod.label(GROUP_LABEL).text()

    def keeps(self, pod: Pod, found: Found) -> bool:
        return keep_pod(pod.owner, found)

    def why_left_out(self, pod: Pod, found: Found) -> str:
        ray = found.shared(RayObjects)
        if not ray.is_inside_kubernetes and controller_of(pod.owner) in ray.owners:
            return "The pods of a RayCluster that is among the files are its nodes."
        return ""
