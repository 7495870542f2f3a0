"""Stand-ins for child clusters: tasks that make them grow and shrink, and room for their pods."""

from ...formats import Found
from ...kubernetes.manifests.annotations import TASKS
from ...scenario.imported.stand_ins import STAND_IN
from ...scenario.model.child_clusters import SECTION, operator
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
    jobs = tuple(job.model_copy(update={"count": counts.get(job.name, job.count)}) for job in scenario.served_jobs())
    return scenario.model_copy(update={"jobs": jobs, SECTION: ()})


def add_tasks(scenario: Scenario, found: Found) -> bool:
    """Where the files give the work of one cluster, the others are meant to be idle. Returns whether any was added."""
    new = {name: each.data for name, each in found.children.items() if each.origin is not None}
    if any("jobs" in each for each in new.values()):
        return False
    for name, entry in new.items():
        child = children_of(scenario)[name]
        jobs = for_pools(child.scenario, DEFAULT_QUEUE)
        for job in jobs:
            job |= {"name": f"{STAND_IN}-{name}{job['name'].removeprefix(STAND_IN)}", "at": child.entry.at + job["at"]}
            if operator().ends_with_its_work(child.entry):
                job |= {"at": child.entry.at, "repeat": None}
            found.stand_ins.append(f"{child.path}.jobs[{job['name']}]")
        entry["jobs"] = jobs
        sentence = "The files give no tasks, so each worker group gets stand-in tasks that fill it."
        found.report.assumed(f"{sentence} Give your own in the annotation {TASKS}.", name)
    return bool(new)
