"""Rules for jobs' controllers, the actions on them, pods that already run, budgets and quotas."""

from collections.abc import Iterator, Sequence

from ...notation.errors import LocatedProblem, quote, suggest
from ...notation.limits import MAX_NODES
from ...registry import Feature
from ..model.actions import Resize, Resume, Suspend, controllers_for
from ..model.children import child_with_pods
from ..model.namespaces import PodDisruptionBudget, ResourceQuota
from ..model.scenario import Scenario
from ..model.workload import Job

_NOT_FOR_DAEMON_SETS = ("repeat", "application", "gang", "driver", "stops_as_a_whole", "node_name")


def workload_problems(scenario: Scenario) -> Iterator[LocatedProblem]:
    yield from _action_problems(scenario)
    yield from _repeated(scenario.disruption_budgets, "disruption_budgets")
    yield from _repeated(scenario.resource_quotas, "resource_quotas")
    if not scenario.has(Feature.PODS):
        return
    first_nodes = nodes_at_start(scenario) if any(job.running_on for job in scenario.jobs) else {}
    for index, job in enumerate(scenario.served_jobs()):
        for field, message in (*_controller_problems(job), *running_problems(job, first_nodes)):
            yield ("jobs", index, field), message


def _controller_problems(job: Job) -> Iterator[tuple[str, str]]:
    if job.controller == "DaemonSet":
        for field in filter(lambda field: getattr(job, field), _NOT_FOR_DAEMON_SETS):
            yield field, f"A DaemonSet has one pod on each node that it selects, so it cannot have {field}. Clear it."
        if job.runtime != "forever":
            yield "runtime", "A DaemonSet's pods run as long as their nodes. Write forever."
    if job.stops_as_a_whole and job.controller == "Job" and job.pods_in_all != job.count:
        yield "completions", f"The job stops as a whole, so all its pods run together. Use {job.count}, or clear this."
    if job.suspend and job.controller == "Job" and job.running_on:
        yield "suspend", "A suspended Job has no pods, but this one has running_on. Clear one of them."


def running_problems(job: Job, first_nodes: dict[str, None]) -> Iterator[tuple[str, str]]:
    if not job.running_on:
        return
    if job.at or job.repeat:
        field = "at" if job.at else "repeat"
        yield field, f"The job has pods that are already running, so it is there at 0s, once. Clear {field}."
    for name, pods in job.running_on.items():
        if name not in first_nodes:
            yield "running_on", f"No node {quote(name)} is there at the start. {suggest(name, first_nodes)}"
        if pods < 0:
            yield "running_on", f"{pods} is not a number of pods. Use 0 or more."
    running, most = sum(job.running_on.values()), min(job.count, job.pods_in_all)
    if running > most and job.controller != "DaemonSet":
        field = "count" if running > job.count else "completions"
        yield field, f"running_on has {running} of the job's pods on nodes. Use {running} or more, or list fewer there."


def nodes_at_start(scenario: Scenario) -> dict[str, None]:
    """A pool's other first nodes are numbered on from its listed ones."""
    names = dict.fromkeys(node.name for pool in scenario.pools for node in pool.nodes)
    for pool in scenario.pools:
        number = len(pool.nodes)
        for _ in range(min(pool.initial_nodes, MAX_NODES) - len(pool.nodes)):
            while (name := f"{pool.name}-{(number := number + 1)}") in names:
                pass
            names[name] = None
    return names


def _action_problems(scenario: Scenario) -> Iterator[LocatedProblem]:
    jobs = {job.name: job for job in scenario.jobs}
    for index, action in enumerate(scenario.actions):
        if not isinstance(action, Resize | Suspend | Resume):
            continue
        where, job = ("actions", index, "job"), jobs.get(action.job)
        needed = controllers_for(action.do)
        if job is None:
            yield where, f"There is no job {quote(action.job)}. {suggest(action.job, jobs)}"
        elif child := child_with_pods(scenario, job.name):
            if isinstance(action, Resize) and job.name not in child.pods.workers.values():
                yield where, f"Only the worker groups of {child.name} can be resized. Name one of their jobs."
        elif job.controller not in needed:
            yield where, f"To {action.do} job {job.name}, give it the controller {' or '.join(needed)}."
        elif isinstance(action, Resize) and job.stops_as_a_whole:
            yield where, f"Job {job.name} stops as a whole, so its size is fixed. Resize another job."


def _repeated(entries: Sequence[PodDisruptionBudget | ResourceQuota], section: str) -> Iterator[LocatedProblem]:
    seen = set()
    for index, entry in enumerate(entries):
        if (entry.namespace, entry.name) in seen:
            message = f"{quote(entry.name)} is used twice in namespace {entry.namespace}. Give each its own name."
            yield (section, index, "name"), message
        seen.add((entry.namespace, entry.name))
