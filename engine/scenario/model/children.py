"""Each child cluster as a scenario of its own, so that whatever reads a scenario can read a child."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...notation.caching import cached_by_identity
from ...registry import child_system
from .child_clusters import SECTION, ChildCluster, PodJobs, operator
from .scenario import Scenario
from .workload import Job


class ChildScenario(Scenario):
    """It is derived and never stored. To change it, change its parent: see `Child.settings_in_parent`."""

    def traits(self) -> set[str]:
        return super().traits() | {*child_system().has}


@dataclass(frozen=True, eq=False)
class Child:
    index: int
    """Its position in the parent's list."""
    entry: ChildCluster
    pods: PodJobs
    templates: Mapping[str, Job]
    """Its pods' jobs by name, as they are written."""
    scenario: ChildScenario

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def path(self) -> str:
        return f"{SECTION}[{self.name}]"

    def job_of_pool(self, pool: str | None) -> str:
        """The parent's job whose pods are the pool's nodes. As in events, None is the head."""
        return self.pods.head if pool is None else self.pods.workers[pool]

    def settings_in_parent(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The changes to the parent that make these changes to the child's scenario. Both go by setting path."""
        return dict(operator().setting_in_parent(self.entry, path, value) for path, value in settings.items())


def children_of(scenario: Scenario) -> Mapping[str, Child]:
    """By name, in listed order."""
    return _children(scenario) if scenario.ray_clusters else {}


def child_with_job(scenario: Scenario, job: str) -> Child | None:
    """The child cluster in which that job's tasks run."""
    children = children_of(scenario).values()
    return next((each for each in children if any(own.name == job for own in each.scenario.jobs_with_children())), None)


def child_with_pods(scenario: Scenario, job: str) -> Child | None:
    """The child cluster whose head, workers or submitter that job's pods are."""
    return next((child for child in children_of(scenario).values() if job in child.pods.names()), None)


@cached_by_identity
def _children(parent: Scenario) -> dict[str, Child]:
    jobs, children = {job.name: job for job in parent.jobs}, {}
    for index, entry in enumerate(parent.ray_clusters):
        own = {"name": entry.name, "jobs": entry.jobs, "actions": entry.actions, **operator().sections(entry, jobs)}
        scenario = ChildScenario.model_construct(seed=parent.seed, duration=parent.duration, **own)
        pods = operator().pod_jobs(entry)
        templates = {name: jobs[name] for name in pods.names() if name in jobs}
        children[entry.name] = Child(index, entry, pods, templates, scenario)
    return children
