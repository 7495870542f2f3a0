"""Stand-ins for child clusters: tasks that make them grow and shrink, and room for their pods."""

from ...formats import Found
from ...kubernetes.manifests.annotations import PREFIX, TASKS
from ...kubernetes.manifests.pods import Manifests
from ...scenario.imported.stand_ins import STAND_IN
from ...scenario.model.child_clusters import SECTION, operator, served_jobs
from ...scenario.model.children import children_of
from ...scenario.model.pool_machines import machines
from ...scenario.model.queues import DEFAULT_QUEUE
from ...scenario.model.scenario import Scenario
from .workload import for_pools, nodes_to_fill


def with_children_at_full_size(scenario: Scenario) -> Scenario:
    """Their pods as ordinary jobs, with as many workers as stand-in tasks would fill."""
    if not scenario.ray_clusters:
        return scenario
    counts = {
        child.job_of_pool(pool.name): nodes_to_fill(child.scenario, pool, machines(child.scenario, pool)[0])
        for child in children_of(scenario).values()
        for pool in child.scenario.pools
    }
    served = scenario.served_jobs()
    if not scenario.pools and any(job.resources.get("memory") for job in served):
        # The nodes that are made up for them will state their memory, so that of a sidecar will count.
        served = served_jobs(scenario.jobs, scenario.ray_clusters, counts_memory=True)
    jobs = tuple(job.model_copy(update={"count": counts.get(job.name, job.count)}) for job in served)
    return scenario.model_copy(update={"jobs": jobs, SECTION: ()})


def add_tasks(scenario: Scenario, found: Found) -> bool:
    """Returns whether any was added. A RayJob always has work, but a RayCluster may well be idle."""
    new = [children_of(scenario)[name] for name, each in found.children.items() if each.origin is not None]
    without, why_idle = [child for child in new if "jobs" not in found.children[child.name].data], _why_idle(found)
    for child in without:
        is_job = operator().ends_with_its_work(child.entry)
        if is_job and found.children[child.name].data["ray_job"]["runtime"]:
            continue
        if why_idle and not is_job:
            sentence = f"A Ray cluster with no tasks of its own stays idle, because the files {why_idle}."
            found.report.assumed(f"{sentence} Give it some in the annotation {TASKS}.", child.name)
            continue
        # `for_pools` falls back on a job of the bare name where nothing could run it.
        jobs = [job for job in for_pools(child.scenario, DEFAULT_QUEUE) if job["name"] != STAND_IN]
        for job in jobs:
            if len(scenario.ray_clusters) > 1 or job["name"] in found.jobs:
                job["name"] = job["name"].replace(STAND_IN, f"{STAND_IN}-{child.name}", 1)
            job["at"] += child.entry.at
            if is_job:
                job |= {"at": child.entry.at, "repeat": None}
            found.stand_ins.append(f"{child.path}.jobs[{job['name']}]")
            sentence = "The files give no tasks, so each worker group gets stand-in tasks that fill it."
            found.report.assumed(f"{sentence} Give your own in the annotation {TASKS}.", child.name)
        found.children[child.name].data["jobs"] = jobs
    return any("jobs" in found.children[child.name].data for child in without)


def _why_idle(found: Found) -> str:
    """Tasks are made up to show settings at work. Files that describe one cluster or one run are taken as they are."""
    if found.named_nodes():
        return "list the nodes of a cluster as it is"
    if any("jobs" in each.data for each in found.children.values() if each.origin is not None):
        return "give another cluster's tasks"
    documents = (*found.shared(Manifests).objects.values(), *(each.origin for each in found.children.values()))
    keys = (key for each in documents if each for key, _ in each["metadata"]["annotations"].items())
    return f"describe the run with {PREFIX} annotations" if any(key.startswith(PREFIX) for key in keys) else ""
