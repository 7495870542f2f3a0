"""Clusters whose nodes are pods of the scenario's own cluster, as they are written, and the system that runs them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ...notation.fields import Duration, Name, Section, setting
from ...registry import Part, child_system
from .actions import Action
from .cluster import Pool
from .composition import with_system_settings
from .workload import Job

SECTION = "ray_clusters"
"""The field of the scenario that lists them."""


@with_system_settings("child")
class ChildCluster(Section):
    """A Ray cluster inside Kubernetes. Its pods are the scenario's jobs NAME-head and NAME-GROUP."""

    name: Name = setting("Name", "The name of the RayCluster or RayJob.")
    at: Duration = setting("Created at", "When the RayCluster or RayJob is created.", 0.0)
    jobs: tuple[Job, ...] = setting(
        "Tasks", "The tasks and actors that run in it, written like the scenario's jobs. Times count from 0s.", ()
    )
    actions: tuple[Action, ...] = setting(
        "Actions", "What happens inside it: cancel, request_resources, stop_autoscaler, or fail_node on a worker.", ()
    )


class PodJobs(NamedTuple):
    """The names of the jobs whose pods belong to one child cluster."""

    head: str
    workers: Mapping[str, str]
    """By the child's pool."""
    submitter: str
    """The scenario may have no such job."""

    def names(self) -> tuple[str, ...]:
        return (self.head, *self.workers.values(), self.submitter)


class ChildSystem(Part):
    """What an entry means. `jobs` are the scenario's own, by name and as they are written."""

    module = "children"

    def pod_jobs(self, entry: ChildCluster) -> PodJobs:
        raise NotImplementedError

    def implied_jobs(self, entry: ChildCluster, jobs: Mapping[str, Job]) -> Iterable[Job]:
        """Those of its pods' jobs that a file may leave out, if it has."""
        return ()

    def as_served(self, entry: ChildCluster, jobs: Mapping[str, Job], counts_memory: bool) -> Iterable[Job]:
        """Its pods' jobs, with all that its operator adds to them and decides for them.

        If no node says how much memory it has, no pod that asked for any would fit, so none is added.
        """
        return ()

    def ends_with_its_work(self, entry: ChildCluster) -> bool:
        return False

    def sections(self, entry: ChildCluster, jobs: Mapping[str, Job]) -> dict[str, Any]:
        """The pools, the autoscaler and the scheduler of its own scenario."""
        return {}

    def keeps_pods_after_its_job(self, entry: ChildCluster) -> tuple[str, ...]:
        """If it is made for one job and is not deleted after it: the place in the entry that says so."""
        return ()

    def setting_in_parent(self, entry: ChildCluster, path: str, value: Any) -> tuple[str, Any]:
        """The setting of the whole scenario that gives a setting of the child's own scenario this value."""
        return f"{SECTION}[{entry.name}].{path}", value


def operator() -> ChildSystem:
    return ChildSystem.of(child_system())


def with_implied_jobs(jobs: tuple[Job, ...], entries: Sequence[ChildCluster]) -> tuple[Job, ...]:
    written = {job.name: job for job in jobs} if entries else {}
    return jobs + tuple(job for entry in entries for job in operator().implied_jobs(entry, written))


def served_jobs(jobs: Sequence[Job], entries: Sequence[ChildCluster], counts_memory: bool) -> tuple[Job, ...]:
    written = {job.name: job for job in jobs}
    served = (job for entry in entries for job in operator().as_served(entry, written, counts_memory))
    by_name = {job.name: job for job in served}
    return tuple(by_name.get(job.name, job) for job in jobs)


def has_memory(pool: Pool) -> bool:
    if pool.machine_type or not pool.resources or "memory" in pool.resources:
        return True
    return any(node.machine_type or "memory" in node.resources for node in pool.nodes)
