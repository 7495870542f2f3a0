"""What one of KubeRay's objects says by itself, and which of the scenario's Ray clusters it describes."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....formats import Found, Value
from ....formats.writing.draft import validated
from ....kubernetes.manifests.objects import namespace_of
from ....kubernetes.manifests.rereading import found_alone
from ....kubernetes.manifests.writing.rules import in_kubernetes_terms
from ....scenario.model.child_clusters import ChildCluster
from ....scenario.model.children import Child, children_of
from ....scenario.model.scenario import Scenario
from ....scenario.model.untuned_marks import job_path, unchanged
from ....scenario.model.workload import Job
from ..reading.objects import CLUSTER_AT, cluster_name_of, cluster_spec
from ..settings import KubeRaySettings


@dataclass(frozen=True)
class InFile:
    entry: ChildCluster
    jobs: dict[str, Job]
    """By role: head, submitter or a group's name."""

    @property
    def settings(self) -> KubeRaySettings:
        return KubeRaySettings.of(self.entry)


def reread(document: Value, scenario: Scenario, file: Found) -> InFile:
    found = found_alone(document, scenario.placement, file)
    ((name, entry),) = found.children.items()
    jobs = {key.removeprefix(f"{name}-"): in_kubernetes_terms(validated(Job, job)) for key, job in found.jobs.items()}
    return InFile(validated(ChildCluster, entry), jobs)


def pod_jobs(child: Child, scenario: Scenario) -> dict[str, Job]:
    """By role."""
    names = child.pods.names()
    return {job.name.removeprefix(f"{child.name}-"): job for job in scenario.jobs if job.name in names}


def was_moved(child: Child, scenario: Scenario) -> bool:
    """Whether it was imported alone, and moved inside Kubernetes later. Its pods' jobs are then not from its file."""
    return job_path(child.pods.head) in scenario.untuned


def has_assumed_queue(child: Child, scenario: Scenario) -> bool:
    path = f"{job_path(child.pods.head)}.queue"
    return was_moved(child, scenario) and path in unchanged(scenario.untuned, vars(scenario))


def matched(objects: list[Value], scenario: Scenario) -> Iterator[tuple[Value, Child]]:
    clusters = [each for each in objects if each["kind"].text() in CLUSTER_AT and cluster_spec(each)]
    children, namespaces = dict(children_of(scenario)), {job.name: job.namespace for job in scenario.jobs}
    is_only = len(clusters) == len(children) == 1
    for document in clusters:
        name, namespace = cluster_name_of(document), namespace_of(document)
        names = (f"{name}-{document['kind'].text().lower()}", f"{namespace}/{name}", name)
        named = (children[each] for each in names if each in children)
        child = next(
            (each for each in named if namespaces[each.pods.head] == namespace or was_moved(each, scenario)), None
        )
        groups = {group["groupName"].text() for group in cluster_spec(document)["workerGroupSpecs"]}
        if is_only:  # It may have been renamed, or moved to another namespace.
            (only,) = children.values()
            child = only if only.name == name or not groups.isdisjoint(only.pods.workers) else child
        if child:
            yield document, children.pop(child.name)
