"""What a new RayCluster, RayJob or worker group starts as: something that runs, for the user to change."""

from typing import Any

from ....notation.errors import Location
from ....notation.fields import FOR_PEOPLE
from ....notation.phrases import numbered
from ....registry import Feature
from ....scenario.editing.child_entries import POD_JOBS, ChildEditing, free_cluster_name, free_group_name, job_names
from ....scenario.editing.new_entries import new_job
from ....scenario.editing.system_part import USUAL_MAX, Editing
from ....scenario.model.child_clusters import ChildCluster, has_memory
from ....scenario.model.children import Child
from ....scenario.model.scenario import Scenario
from ....scenario.model.workload import Job
from ..rules import DECIDED
from ..settings import KubeRaySettings

NEW_RAY_JOB = {"shutdown_after_job_finishes": True}

_OF_THE_WHOLE = ("queue", "namespace", "application", "gang")
_OF_ITS_WORKLOAD = ("elastic", "local_queue", "workload_priority", "bypasses_kueue")


class KubeRayEditing(Editing):
    def new_entry(self, scenario: Scenario, address: Location) -> dict[str, Any] | None:
        return {"policy": "DeleteCluster"} if address[-1] == "deletion_rules" else None


class KubeRayChildEditing(ChildEditing):
    kinds = ("RayCluster", "RayJob")
    decided = tuple(name for name in DECIDED if name in Job.model_fields)
    shared = tuple(name for name in (*_OF_THE_WHOLE, *_OF_ITS_WORKLOAD) if name in Job.model_fields)

    def kind_of(self, entry: ChildCluster) -> str:
        return "RayJob" if KubeRaySettings.of(entry).ray_job else "RayCluster"

    def new_cluster(self, scenario: Scenario, kind: str) -> dict[str, Any]:
        name = free_cluster_name(scenario, kind.lower())
        whole = {"queue": new_job(scenario)["queue"]} | ({"elastic": True} if scenario.has(Feature.ADMISSION) else {})
        # Consolidation would otherwise evict the head, and all the work would be lost with it.
        kept = Job.model_fields.get("do_not_disrupt")
        head = whole | ({"do_not_disrupt": True} if kept and scenario.reads(kept) else {})
        return {
            "name": name,
            "autoscaler": {"head": {"cpu": 0}},
            "pools": [{"name": "workers", "max": USUAL_MAX}],
            "ray_job": NEW_RAY_JOB if kind == "RayJob" else None,
            "jobs": [{"name": numbered("tasks", job_names(scenario)), "count": 8, "runtime": "10m"}],
            POD_JOBS: [_pods(scenario, f"{name}-head", 1) | head, _pods(scenario, f"{name}-workers", 2) | whole],
        }

    def new_group(self, scenario: Scenario, child: Child) -> dict[str, Any]:
        name, head = free_group_name(scenario, child, "group"), child.templates[child.pods.head]
        whole = head.model_dump(mode="json", include=set(self.shared), exclude_defaults=True, context=FOR_PEOPLE)
        # One group with a min of 0 would turn a gang off, and without an autoscaler would never have a pod.
        least = int(bool(head.gang) or not child.scenario.has(Feature.AUTOSCALER))
        pods = _pods(scenario, f"{child.name}-{name}", 2) | whole
        return {"name": name, "min": least, "max": USUAL_MAX, POD_JOBS: [pods]}


def _pods(scenario: Scenario, name: str, cpus: int) -> dict[str, Any]:
    memory = {"memory": f"{2 * cpus}Gi"} if any(map(has_memory, scenario.pools)) else {}
    return {"name": name, "resources": {"cpu": cpus, **memory}, "startup_time": "30s", "grace_period": "30s"}
