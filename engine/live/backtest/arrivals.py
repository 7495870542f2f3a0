"""A recording's submissions as manifests, and then as the jobs and actions of a scenario."""

import copy
from collections import Counter
from collections.abc import Iterator

from ...formats import Data
from ...kubernetes.manifests.annotations import AT, RUNTIME, STARTUP_TIME
from ...notation.durations import TICKS_PER_SECOND
from ...scenario.model.actions import controllers_for
from ...simulation.events import Outcome
from ..entries import Document, key_of_document
from ..observed import PodHistory
from ..trimming.kinds import watchings
from ..values import value_of
from .runtimes import Timing, Timings
from .submissions import Recorded, Submission

_NUMBER = "scalescope/submission"
"""A label by which each submission's jobs are found again after the import."""


def _seconds(time: float) -> str:
    return f"{time / TICKS_PER_SECOND:.3f}s"


class Arrivals:
    def __init__(self, recorded: Recorded) -> None:
        self._recorded, self._submissions = recorded, recorded.submissions
        timings = Timings(recorded)
        self._timings, self.usual_startup = list(map(timings.of, self._submissions)), timings.usual_startup
        self.jobs: dict[Submission, list[str]] = {}
        self.estimated: list[str] = []
        """The jobs whose runtimes were not seen."""
        self.made_later: list[str] = []

    def job_of(self, each: Submission, pod: PodHistory) -> str:
        """A job in the pod's queue. Pods that were terminating at 0s are a job of their own, which holds no quota."""
        first = self._recorded.first.get(pod.key, {}) if pod.created == 0 else {}
        is_leaving = bool(value_of(first)["metadata"]["deletionTimestamp"])
        return min(self.jobs[each], key=lambda name: (name.endswith("-terminating") != is_leaving, len(name)))

    def documents(self) -> list[Document]:
        """The cluster at 0s as a dump would have it, and what came later as its authors wrote it."""
        first, later = dict(self._recorded.first), []
        names = Counter(key_of_document(each.document) for each in self._submissions if not each.at)
        for number, (each, timing) in enumerate(zip(self._submissions, self._timings, strict=True)):
            key = key_of_document(each.document)
            if each.at:
                names[key] += 1
                later.append(_marked(_as_submitted(each, names[key]), number, each, timing))
                continue
            for own in {key, *(pod.key for pod in each.pods if pod.created == 0)} & first.keys():
                first[own] = _marked(_with_owner(first[own], each), number, each, timing)
        return [*first.values(), *later]

    def complete(self, data: Data) -> None:
        """Adds to the imported scenario what no manifest can say."""
        found: dict[int, list[Data]] = {}
        for job in data.get("jobs", ()):
            if number := job.get("labels", {}).pop(_NUMBER, None):
                found.setdefault(int(number), []).append(job)
        data["imported_labels"] = [key for key in data.get("imported_labels", ()) if key != _NUMBER]
        actions = data.setdefault("actions", [])
        for number, jobs in found.items():
            each = self._submissions[number]
            self.jobs[each] = [job["name"] for job in jobs]
            self.estimated += self.jobs[each] if self._timings[number].is_estimate else []
            self.made_later += [job["name"] for job in jobs for role in each.later_roles if _has_role(job, role)]
            actions += _actions(each, jobs)
            if each.is_owned_pod:
                jobs[0]["on_preempt"] = "requeue"
                for system in watchings():
                    jobs[0] |= system.owned_pod_fields(each.pods[0].belonging.workload.kind)
            if self._timings[number].runtime is None and each.pods:
                for job in jobs:
                    job["runtime"] = "forever"
            for role, sizes in each.resizes.items():
                own = [job for job in jobs if _has_role(job, role) and not job.get("stops_as_a_whole")]
                actions += _resizes_of_role(own, sizes, each.finished)
            _count_failures(each, jobs)


def _has_role(job: Data, role: str) -> bool:
    """A job that is made from a template is named after its role. Admitted pods have it as a label."""
    return job["name"].endswith(f"-{role}") or role in job["labels"].values()


def _as_submitted(each: Submission, use_of_name: int) -> Document:
    """Without anything that says where or when it ran."""
    metadata = value_of(each.document)["metadata"]
    kept = {key: metadata[key].value for key in ("name", "namespace", "labels", "annotations") if metadata[key]}
    if use_of_name > 1:
        kept["name"] = f"{metadata['name'].text()}.{use_of_name}"
    if each.owner:
        name = each.owner.name if use_of_name == 1 else f"{each.owner.name}.{use_of_name}"
        kept["ownerReferences"] = [{"kind": each.owner.kind, "name": name}]
    spec = {key: part.value for key, part in value_of(each.document)["spec"].items() if key != "nodeName"}
    return {key: each.document.get(key) for key in ("apiVersion", "kind")} | {"metadata": kept, "spec": spec}


def _with_owner(document: Document, each: Submission) -> Document:
    """An operator's pods come and go one by one, unless they were admitted as a whole."""
    if document.get("kind") != "Pod" or not (each.is_pod or each.owner):
        return document
    owners = value_of(each.document)["metadata"]["ownerReferences"].value if each.owner else []
    return document | {"metadata": document["metadata"] | {"ownerReferences": owners}}


def _marked(document: Document, number: int, each: Submission, timing: Timing) -> Document:
    annotations = {AT: _seconds(each.at), STARTUP_TIME: _seconds(timing.startup)}
    annotations |= {RUNTIME: _seconds(timing.runtime)} if timing.runtime is not None else {}
    document = copy.deepcopy(document)
    for template in _templates(document):
        metadata = value_of(template)["metadata"]
        own = {key: part.value for key, part in metadata.items()}
        labels, others = metadata["labels"].texts(), metadata["annotations"].texts()
        template["metadata"] = own | {"labels": labels | {_NUMBER: str(number)}, "annotations": others | annotations}
        if each.scheduler and template.get("kind") != "Pod":
            template["spec"]["schedulerName"] = each.scheduler
    return document


def _templates(part: object) -> Iterator[Document]:
    """Every pod and template of pods inside an object."""
    if isinstance(part, dict) and isinstance(part.get("spec"), dict) and "containers" in part["spec"]:
        yield part
    elif isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from _templates(inner)


def _actions(each: Submission, jobs: list[Data]) -> Iterator[Data]:
    """Where a workload's first pods are of several revisions, its main job bears its name with no suffix."""
    main = min(jobs, key=lambda job: len(job["name"]))
    others = sum(job.get("count", 1) for job in jobs if job is not main)
    if main.get("controller") in controllers_for("resize") and not main.get("stops_as_a_whole"):
        for time, size in each.sizes[1:]:
            yield {"at": _seconds(time), "do": "resize", "job": main["name"], "to": max(size - others, 0)}
    for time, is_suspended in each.suspensions[1:] if main.get("controller") in controllers_for("suspend") else ():
        yield {"at": _seconds(time), "do": "suspend" if is_suspended else "resume", "job": main["name"]}
    for job in jobs if each.deleted is not None else ():
        # For a pod, the time is that at which it had gone.
        yield {"at": _seconds(each.deleted or 0), "do": "cancel", "job": job["name"], "graceful": not each.is_pod}


def _resizes_of_role(jobs: list[Data], sizes: list[tuple[int, int]], finished: int | None) -> Iterator[Data]:
    """Its pods run until their owner removes them, as Ray's workers do. The newest, with the plain name, go first."""
    most = {job["name"]: job.get("count", 1) for job in sorted(jobs, key=lambda job: -len(job["name"]))}
    largest = max(1, *most.values(), *(size for _, size in sizes))  # A Job makes no more pods than its completions.
    for job in jobs:
        job |= {"controller": "Job", "runtime": "forever", "completions": max(largest, job.get("completions", 0))}
    for time, left in sizes:
        for number, name in enumerate(most, 1):
            most[name] = left if number == len(most) else min(left, most[name])
            left -= most[name]
            yield {"at": _seconds(time), "do": "resize", "job": name, "to": most[name]}
    for name in most if finished is not None else ():
        yield {"at": _seconds(finished or 0), "do": "cancel", "job": name, "graceful": True}


def _count_failures(each: Submission, jobs: list[Data]) -> None:
    """Nothing fails by itself in the model, so each try that a finished Job made counts as a completion."""
    job, *others = jobs
    is_plain = job.get("controller") == "Job" and not (others or job.get("stops_as_a_whole") or each.owner)
    if is_plain and each.finished is not None and any(pod.failed for pod in each.pods):
        tries = sum(pod.outcome is Outcome.COMPLETED for pod in each.pods)
        job["completions"] = max(tries, sum(job.get("running_on", {}).values()))
