"""The work of a Ray cluster: that of its `scalescope/tasks` annotation, of a trace, or of `ray status`."""

from ....formats import Data, Entry, Found, Value, embedded
from ....kubernetes.manifests.annotations import TASKS
from ....kubernetes.manifests.pods import Manifests
from ....notation.errors import ScenarioError
from ....notation.fields import FOR_PEOPLE
from ....scenario.checks.validation import validated
from ....scenario.imported.stand_ins import made_up_work
from ....scenario.model.queues import DEFAULT_QUEUE
from ....scenario.model.workload import Job
from ...ray.reading import status
from ...ray.reading.clusters import HEAD_POOL
from ...ray.reading.status_nodes import guessed_sizes, head_type, merge_unnamed_types
from ..children import offer


def annotated_tasks(document: Value) -> list[Entry] | None:
    """`None` if it has no such annotation."""
    annotations = document["metadata"]["annotations"]
    return [_task(each) for each in embedded(annotations[TASKS])] if TASKS in annotations else None


def _task(part: Value) -> Entry:
    data = {key: each.value for key, each in part.items()}
    try:
        job = validated(Job, data)
    except ScenarioError as error:
        first = error.problems[0]
        raise Value(None, part.source, (*part.location, *first.location)).refuse(first.message) from None
    return Entry({"runtime": "forever"} | data | {"name": job.name}, part)


def only_cluster(found: Found) -> Data | None:
    """The one Ray cluster of the files, or else of the open scenario, unless it has work of its own."""
    opened = found.opened
    if found.children or not opened:
        own = [each.data for each in found.children.values()]
        return own[0] if len(own) == 1 and "jobs" not in own[0] else None
    if len(opened.ray_clusters) != 1 or {job.name for job in opened.ray_clusters[0].jobs} - made_up_work(opened):
        return None
    entry = opened.ray_clusters[0]
    return entry.model_dump(mode="json", exclude_defaults=True, exclude={"jobs"}, context=FOR_PEOPLE)


def adopt_trace(found: Found) -> None:
    """A trace that names queues is about Kubernetes' queues, so its rows stay pods."""
    pods = found.shared(Manifests).pods
    rows = {name: job for name, job in found.jobs.items() if job.origin is not None and name not in pods}
    if any(job.data.get("queue", DEFAULT_QUEUE) != DEFAULT_QUEUE or "namespace" in job.data for job in rows.values()):
        return
    if rows and (cluster := only_cluster(found)):
        give_tasks(cluster, [found.jobs.pop(name).data for name in rows], found)
        sentence = "The rows of a trace that names no queues are the tasks of the one Ray cluster."
        found.report.assumed(sentence, cluster["name"])


def adopt_status(found: Found) -> None:
    """Ray's own reader has taken it unless the cluster is inside Kubernetes."""
    for shown in found.shared(status.Statuses):
        if not (cluster := only_cluster(found)):
            remedy = "Import it with that one RayCluster, or alone before the other files."
            raise shown.origin.refuse(
                f"It is not clear which Ray cluster without tasks this is the status of. {remedy}"
            )
        groups = {
            each["name"]: each.get("initial", 0) * each.get("num_of_hosts", 1) for each in cluster.get("pools", ())
        }
        merge_unnamed_types(shown, {HEAD_POOL: 1} | groups)
        counts, known = shown.active + shown.idle, dict[str, dict[str, float]]()
        known[head_type(shown)] = _offer(cluster, "head", cluster.get("autoscaler", {}).get("head", {}), found)
        for pool in cluster.get("pools", ()):
            known[pool["name"]] = _offer(cluster, pool["name"], pool.get("resources", {}), found)
            job = _pod_job(cluster, pool["name"], found)
            pods = max(counts[pool["name"]] + shown.pending[pool["name"]], sum(job.running_on.values()))
            pool["initial"] = -(-pods // pool.get("num_of_hosts", 1))
        for name in sorted(counts.keys() - known.keys()):
            found.report.warning("ray status shows a node type that is no worker group of the Ray cluster.", name)
        tasks = status.work(shown, known | guessed_sizes(shown, known), set(), found)
        give_tasks(cluster, [job for job, _ in tasks], found)
        cluster["actions"] = status.standing_request(shown)


def _pod_job(cluster: Data, role: str, found: Found) -> Job:
    name = f"{cluster['name']}-{role}"
    if name in found.jobs:
        return Job.model_construct(**found.jobs[name].data)
    return next(job for job in (found.opened.jobs if found.opened else ()) if job.name == name)


def _offer(cluster: Data, role: str, stated: Data, found: Found) -> dict[str, float]:
    return offer(_pod_job(cluster, role, found), Job.model_validate({"name": role, "resources": stated}).resources)


def give_tasks(cluster: Data, tasks: list[Data], found: Found) -> None:
    entry = found.children.setdefault(cluster["name"], Entry(cluster, None))
    of_pods = ("counts_as_pod", "gang", "queue")
    # A runtime of None gets a stand-in.
    entry.data["jobs"] = [{"runtime": None} | {key: each[key] for key in each if key not in of_pods} for each in tasks]


def keep_task_names_apart(found: Found) -> None:
    """Each cluster may call its work the same, but a scenario names every job once."""
    taken = set(found.jobs)
    if opened := found.opened:
        taken |= {job.name for each in opened.ray_clusters if each.name not in found.children for job in each.jobs}
    for name, cluster in found.children.items():
        tasks = cluster.data.get("jobs", ())
        renamed = {each["name"]: f"{name}/{each['name']}" for each in tasks if each["name"] in taken}
        for task in tasks:
            task |= {key: renamed[task[key]] for key in ("name", "in_group") if task.get(key) in renamed}
        for new in renamed.values():
            found.report.assumed("Work whose name another job has is named CLUSTER/NAME.", new)
        taken.update(each["name"] for each in tasks)
