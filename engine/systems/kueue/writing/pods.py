"""Kueue's labels on workloads' manifests."""

from collections.abc import Iterable, Iterator, Sequence

from ....formats import Data, Value
from ....formats.writing import put
from ....kubernetes.manifests.workloads import workload_spec
from ....kubernetes.manifests.writing.workloads import PodWriter
from ....scenario.model.scenario import Scenario
from ....scenario.model.untuned_marks import job_path, unchanged
from ....scenario.model.workload import Job
from ..queue_tree import cluster_queues, is_managed, local_queue_of
from ..reading import schema
from ..reading.objects import object_names
from ..settings import KueueJobSettings


def local_queue_names(scenario: Scenario) -> Iterator[tuple[Job, str, str]]:
    """Each job that Kueue manages, with the name of its LocalQueue. If that has to be made, its ClusterQueue's too."""
    queues, names = cluster_queues(scenario), object_names(scenario)
    for job in (job for job in scenario.jobs if is_managed(job, queues)):
        if own := KueueJobSettings.of(job).local_queue:
            yield job, own, ""
        elif listed := local_queue_of(job, queues[job.queue]):
            yield job, listed.name, ""
        else:
            yield job, names[job.queue].name, names[job.queue].name


def _class_name(priority: int) -> str:
    return f"workload-priority-{str(priority).replace('-', 'minus-')}"


class KueuePodWriter(PodWriter):
    def objects(self, scenario: Scenario) -> Iterable[Data]:
        for value in dict.fromkeys(KueueJobSettings.of(job).workload_priority for job in scenario.jobs):
            if value is not None:
                kind = {"apiVersion": f"{schema.GROUP}/{schema.NEWEST}", "kind": schema.WORKLOAD_PRIORITY_CLASS}
                yield kind | {"metadata": {"name": _class_name(value)}, "value": value}

    def label_workloads(self, workloads: Sequence[tuple[Value, Job]], scenario: Scenario, *, is_new: bool) -> list[str]:
        routes = {job.name: (name, lacking) for job, name, lacking in local_queue_names(scenario)}
        to_create, untuned = [], unchanged(scenario.untuned, vars(scenario))
        for document, job in workloads:
            own, (name, lacking) = KueueJobSettings.of(job), routes.get(job.name, ("", ""))
            # A dump said where it was admitted. The export may have reset that to the manifest's own, which is none.
            mark = f"{job_path(job.name)}.queue"
            if not is_new and mark in scenario.untuned and (mark in untuned or not name):
                continue
            metadata = _holder_of_labels(document, is_pod_by_pod=own.pod_by_pod)
            path, present = [*metadata.location[len(document.location) :], "labels"], metadata["labels"]
            unsaid = schema.DEFAULT_LOCAL_QUEUE if name and not is_new else ""
            if present[schema.QUEUE_NAME].text(unsaid) != name and (name or is_new or not own.local_queue):
                put(document.value, [*path, schema.QUEUE_NAME], name or None)
                to_create += [f"{job.namespace}/{name}"] if lacking else []
            if is_new and own.workload_priority is not None:
                put(document.value, [*path, schema.PRIORITY_CLASS], _class_name(own.workload_priority))
        names = ", ".join(dict.fromkeys(to_create))
        return (
            [f"The workloads need these LocalQueues, which a new file of Kueue objects has: {names}."] if names else []
        )


def _holder_of_labels(document: Value, *, is_pod_by_pod: bool) -> Value:
    """The metadata that names the queue now, or else where Kueue looks first."""
    kind = document["kind"].text()
    own = document.at("spec", "jobTemplate", "metadata") if kind == "CronJob" else document["metadata"]
    of_pods = own if kind == "Pod" or kind.endswith("Application") else workload_spec(document)["template"]["metadata"]
    return next(
        (each for each in (own, of_pods) if each["labels"][schema.QUEUE_NAME]), of_pods if is_pod_by_pod else own
    )
