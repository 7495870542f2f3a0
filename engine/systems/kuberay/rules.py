"""What KubeRay refuses in a RayCluster or RayJob, and what it decides for their pods' jobs."""

from collections.abc import Iterator

from ...notation.errors import LocatedProblem, Location, quote
from ...notation.limits import MAX_NODES, TO_RAISE
from ...scenario.checks.rules import Rules
from ...scenario.model.actions import Resize, Suspend
from ...scenario.model.child_clusters import SECTION
from ...scenario.model.children import Child, children_of
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from .settings import KubeRaySettings

_RESERVED = ("head", "submitter")
DECIDED = {
    "at": "Give the time as {path}.at.",
    "count": "The replicas of a worker group stand under {path}.pools.",
    "placeholder_resources": "A placeholder has the size of the pod's template.",
    "counted_requests": "Kueue counts the pod's template, and a head's sidecars.",
    "gang_members": "A worker group's min is its minMember.",
    "runtime": "The pods run as long as their cluster wants them. The work stands under {path}.jobs.",
    "suspend": "Use {path}.suspend.",
    **dict.fromkeys(
        ("repeat", "controller", "pod_by_pod", "completions", "on_preempt", "driver", "stops_as_a_whole"), "Clear it."
    ),
}


class KubeRayRules(Rules):
    def child_problems(self, scenario: Scenario) -> Iterator[LocatedProblem]:
        positions = {job.name: index for index, job in enumerate(scenario.jobs)}
        suspended = {action.job for action in scenario.actions if isinstance(action, Suspend)}
        owners: dict[str, str] = {}
        for child in children_of(scenario).values():
            where, settings = (SECTION, child.index), KubeRaySettings.of(child.entry)
            yield from _spec_problems(settings, where, settings.suspend or not suspended.isdisjoint(child.pods.names()))
            for name, place in _pod_jobs(child, where):
                if owners.setdefault(name, child.name) != child.name:
                    yield place, f"Job {name} would also be the pods of Ray cluster {owners[name]}. Use another name."
                elif name in positions:
                    yield from _template_problems(child, scenario.jobs[positions[name]], ("jobs", positions[name]))
                elif name != child.pods.submitter:
                    example = f"{{name: {name}, resources: {{cpu: 4, memory: 16Gi}}}}"
                    yield place, f"There is no job {quote(name)} to say what its pods request. Add {example} to jobs."
        yield from _resize_problems(scenario)
        for first, *others in scenario.applications():
            for job in (job for job in others if owners.get(job.name) != owners.get(first.name)):
                cluster = owners.get(job.name) or owners.get(first.name)
                message = f"The pods of Ray cluster {cluster} are an application of their own, which has its name."
                yield ("jobs", positions[job.name], "application"), f"{message} Keep {job.name} and {first.name} apart."


def _resize_problems(scenario: Scenario) -> Iterator[LocatedProblem]:
    groups = {
        child.pods.workers[group.name]: group
        for child in children_of(scenario).values()
        for group in KubeRaySettings.of(child.entry).pools
    }
    for index, action in enumerate(scenario.actions):
        if not (isinstance(action, Resize) and (group := groups.get(action.job))):
            continue
        if (pods := group.within_bounds(action.to) * group.num_of_hosts) > MAX_NODES:
            yield ("actions", index, "to"), f"That is {pods:,} workers; the limit is {MAX_NODES:,}. {TO_RAISE}"


def _pod_jobs(child: Child, where: Location) -> Iterator[tuple[str, Location]]:
    yield from ((name, (*where, "name")) for name in (child.pods.head, child.pods.submitter))
    for position, group in enumerate(KubeRaySettings.of(child.entry).pools):
        yield child.pods.workers[group.name], (*where, "pools", position, "name")


def _template_problems(child: Child, job: Job, where: Location) -> Iterator[LocatedProblem]:
    for field, remedy in DECIDED.items():
        if field in Job.model_fields and getattr(job, field) != Job.model_fields[field].default:
            message = f"These are pods of Ray cluster {child.name}, so KubeRay decides this."
            yield (*where, field), f"{message} {remedy.format(path=child.path)}"


def _spec_problems(settings: KubeRaySettings, where: Location, is_ever_suspended: bool) -> Iterator[LocatedProblem]:
    for position, group in enumerate(settings.pools):
        if group.name in _RESERVED:
            message = f"The name {group.name} is kept for the {group.name}'s pod. Give the group another."
            yield (*where, "pools", position, "name"), message
    if job := settings.ray_job:
        if job.ttl_after_finished and not job.shutdown_after_job_finishes:
            message = "KubeRay refuses this without shutdown_after_job_finishes. Set that too, or clear this."
            yield (*where, "ray_job", "ttl_after_finished"), message
        if is_ever_suspended and not job.shutdown_after_job_finishes:
            message = (
                "KubeRay suspends only a RayJob that shuts down when finished. Turn this on, or do not suspend it."
            )
            yield (*where, "ray_job", "shutdown_after_job_finishes"), message
        for position, rule in enumerate(job.deletion_rules):
            if rule.policy == "DeleteWorkers" and settings.autoscaler.kind == "ray":
                message = "KubeRay refuses DeleteWorkers with autoscaling. Use DeleteCluster, or turn autoscaling off."
                yield (*where, "ray_job", "deletion_rules", position, "policy"), message
