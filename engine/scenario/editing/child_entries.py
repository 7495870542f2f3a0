"""Child clusters as an editor changes them. Their pods' jobs are named after them, and come and go with them."""

from collections.abc import Mapping
from itertools import count
from typing import Any, ClassVar

from ...notation.errors import Location
from ...notation.fields import FOR_PEOPLE, Section
from ...notation.phrases import numbered
from ...registry import Part, child_system
from ..model.child_clusters import SECTION, ChildCluster, PodJobs, operator
from ..model.children import Child, children_of
from ..model.scenario import Scenario
from .find_references import Data
from .update_references import rename

POD_JOBS = "pod jobs"
"""In a new child cluster or worker group, the key of the jobs that are added to the scenario with it."""


class ChildEditing(Part):
    """What editing needs to know about the system that runs child clusters."""

    module = "editing"

    kinds: ClassVar[tuple[str, ...]] = ()
    """What can be added, such as a RayJob."""
    decided: ClassVar[tuple[str, ...]] = ()
    """The fields of its pods' jobs that the operator decides."""
    shared: ClassVar[tuple[str, ...]] = ()
    """Those that hold for a whole cluster, so that a change to one of its jobs is made to all."""

    def kind_of(self, entry: ChildCluster) -> str:
        raise NotImplementedError

    def new_cluster(self, scenario: Scenario, kind: str) -> Data:
        raise NotImplementedError

    def new_group(self, scenario: Scenario, child: Child) -> Data:
        raise NotImplementedError


def child_editing() -> ChildEditing:
    return ChildEditing.of(child_system())


def child_at(scenario: Scenario, address: Location) -> Child | None:
    """The child cluster that an address leads to or into."""
    if address[:1] != (SECTION,) or not address[1:]:
        return None
    return children_of(scenario)[scenario.ray_clusters[int(address[1])].name]


def cluster_at(scenario: Scenario, address: Location) -> Scenario:
    """The scenario of the cluster in which the job or action at an address is carried out."""
    child = child_at(scenario, address)
    return child.scenario if child and address[2:3] in (("jobs",), ("actions",)) else scenario


def job_names(scenario: Scenario) -> list[str]:
    """A name is used once among pods and tasks, and the name of a submitter is kept free."""
    children = children_of(scenario).values()
    inside = (name for child in children for name in (*child.pods.names(), *(job.name for job in child.entry.jobs)))
    return list(dict.fromkeys([*(job.name for job in scenario.jobs), *inside]))


def job_address(scenario: Scenario, name: str) -> Location:
    lists: list[tuple[Location, Any]] = [((), scenario)]
    lists += [((SECTION, index), entry) for index, entry in enumerate(scenario.ray_clusters)]
    return next((*at, "jobs", row) for at, owner in lists for row, job in enumerate(owner.jobs) if job.name == name)


def pod_jobs_of(scenario: Scenario, address: Location) -> list[Location]:
    """The addresses of the jobs that go with a child cluster or worker group, last first. Other entries have none."""
    if not (child := child_at(scenario, address)):
        return []
    names = [*child.templates] if len(address) == 2 else []
    if address[2:-1] == ("pools",):
        names = [[*child.pods.workers.values()][int(address[3])]]
    return sorted((job_address(scenario, name) for name in names), reverse=True)


def free_cluster_name(scenario: Scenario, stem: str) -> str:
    """No job's name begins with it, so the names of its pods are free too."""
    taken = [*job_names(scenario), *(job.application or "" for job in scenario.jobs)]
    names = (f"{stem[:200]}-{number}" for number in count(1))
    return next(name for name in names if not any(f"{each}-".startswith(f"{name}-") for each in taken))


def free_group_name(scenario: Scenario, child: Child, stem: str) -> str:
    return numbered(stem[:200], (name.removeprefix(f"{child.name}-") for name in job_names(scenario)))


def copy_of_cluster(scenario: Scenario, entry: ChildCluster) -> Data:
    """With its pods and its tasks, which get names of their own."""
    child, name = children_of(scenario)[entry.name], free_cluster_name(scenario, entry.name)
    copy: Data = _plain(entry) | {"name": name}
    taken, tasks = job_names(scenario), dict[str, str]()
    pods = _renamed_pods(child, name, {})
    for job in copy.get("jobs", ()):
        new = numbered(job["name"][:240], [*taken, *pods.values(), *tasks.values()])
        tasks[job["name"]], job["name"] = new, new
    rename(copy, "jobs", tasks)
    return copy | {POD_JOBS: [_copy_of_pods(child, old, pods[old]) | {"application": None} for old in child.templates]}


def copy_of_group(scenario: Scenario, address: Location) -> Data:
    child = child_at(scenario, address)
    assert child, "the address is that of a worker group"
    group = _groups(child.entry)[int(address[3])]
    name, old = free_group_name(scenario, child, group.name), child.job_of_pool(group.name)
    new = _renamed_pods(child, child.name, {group.name: name})[old]
    return _plain(group) | {"name": name, POD_JOBS: [_copy_of_pods(child, old, new)]}


def rename_pod_jobs(scenario: Scenario, data: Data, names: Mapping[Location, Mapping[str, str]]) -> None:
    """`names` has the new names in each list, by the list's address."""
    jobs: dict[str, str] = {}
    for child in children_of(scenario).values():
        name = names.get((SECTION,), {}).get(child.name, child.name)
        pods = _renamed_pods(child, name, names.get((SECTION, child.index, "pools"), {}))
        for old, job in zip(scenario.jobs, data["jobs"], strict=True):
            if pods.get(old.name, old.name) != old.name:
                job["name"] = jobs[old.name] = pods[old.name]
            if old.name in pods and old.application == child.name:
                job["application"] = name
    if jobs:
        rename(data, "jobs", jobs)


def _groups(entry: ChildCluster) -> tuple[Any, ...]:
    return tuple(dict(entry)["pools"])


def _renamed_pods(child: Child, name: str, groups: Mapping[str, str]) -> dict[str, str]:
    """The name that each of its pods' jobs has once the cluster and these groups have been renamed."""

    def with_groups(*kept: Section) -> PodJobs:
        return operator().pod_jobs(child.entry.model_copy(update={"name": name, "pools": kept}))

    names = {child.pods.head: with_groups().head, child.pods.submitter: with_groups().submitter}
    for group in _groups(child.entry):  # One at a time, since two may have been given the same name.
        new = groups.get(group.name, group.name)
        names[child.job_of_pool(group.name)] = with_groups(group.model_copy(update={"name": new})).workers[new]
    return names


def _copy_of_pods(child: Child, old: str, new: str) -> Data:
    return _plain(child.templates[old]) | {"name": new, "running_on": None}


def _plain(section: Section) -> Data:
    return section.model_dump(mode="json", exclude_defaults=True, context=FOR_PEOPLE)
