"""Distributed training: JobSets, TrainJobs, and Kubeflow's PyTorchJobs, MPIJobs and the like.

Each role becomes a job, and together they are one application that stops as a whole.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from ...formats import Data, Found, Reader, Value
from ...formats.found import usable_name
from ...formats.importers import of_kind
from .jobs import add_pods
from .objects import REPLICA_SPECS, TRAINING_KINDS, identity, name_of, namespace_of, training_owner
from .pods import JOB_SET_ROLE, REPLICA_TYPE, Manifests, Pod, application_of, job_name
from .requests import sleep_time
from .train_jobs import RUNTIME_READER, job_set_of
from .workloads import sized_job

_FIRST_ROLES = ("chief", "master", "launcher", "ps")
_EXCLUSIVE = "alpha.jobset.sigs.k8s.io/exclusive-topology"


@dataclass(frozen=True)
class _Role:
    name: str
    template: Value
    fields: Data
    labels: dict[str, str]
    """Those that the operator gives its pods."""
    ends_the_rest: bool


def _replica_specs(document: Value) -> Iterator[_Role]:
    kind, name = document["kind"].text(), name_of(document)
    specs = document["spec"][REPLICA_SPECS[kind]].required("Worker: {replicas: 2, template: {...}}").items()
    for role, spec in sorted(specs, key=lambda each: each[0].lower() not in _FIRST_ROLES):
        labels = {"training.kubeflow.org/job-name": name, REPLICA_TYPE: role.lower()}
        is_last = role.lower() in _FIRST_ROLES[:3]
        yield _Role(role.lower(), spec["template"], {"count": spec["replicas"].integer(1)}, labels, is_last)


def _replicated_jobs(spec: Value, name: str, found: Found) -> Iterator[_Role]:
    entries = list(spec["replicatedJobs"].required("replicatedJobs: [{name: workers, template: {...}}]"))
    targets = {each.text() for each in spec["successPolicy"]["targetReplicatedJobs"]}
    awaited = [each for entry in entries for each in entry["dependsOn"]]
    earlier = {each["name"].text() for each in awaited if each["status"].text() == "Complete"}
    if awaited or spec["startupPolicy"]["startupPolicyOrder"].text() == "InOrder":
        found.report.ignored("The order in which a JobSet's Jobs start is not modelled, so they start together.", name)
    for entry in entries:
        role, job, replicas = (
            entry["name"].required("name: workers").text(),
            entry["template"],
            entry["replicas"].integer(1),
        )
        at_once = job["spec"]["parallelism"].integer(1)
        in_all = job["spec"]["completions"].integer(at_once)
        fields: Data = {"count": replicas * min(at_once, in_all)}
        if in_all > at_once or role in earlier:  # These pods never all run beside the others.
            fields |= {"completions": replicas * in_all, "stops_as_a_whole": False}
        labels = {"jobset.sigs.k8s.io/jobset-name": name, JOB_SET_ROLE: role}
        yield _Role(role, job["spec"]["template"], fields, labels, role in targets)


def _is_left_out(document: Value, found: Found) -> bool:
    manifests = found.shared(Manifests)
    endings = ("Succeeded", "Failed", "Complete", "Completed")
    if any(each["type"].text() in endings and each["status"].flag() for each in document["status"]["conditions"]):
        found.report.skipped("Jobs that have finished are left out.", name_of(document))
        manifests.finished.add(identity(document))
        return True
    owner = training_owner(document, manifests.objects)
    return owner in manifests.objects or (owner or identity(document)) in manifests.with_listed_pods


def _read(document: Value, found: Found) -> None:
    if _is_left_out(document, found):
        return
    kind, name, spec = document["kind"].text(), name_of(document), document["spec"]
    if kind in REPLICA_SPECS:
        roles = list(_replica_specs(document))
    else:
        roles = list(_replicated_jobs(job_set_of(document, found) if kind == "TrainJob" else spec, name, found))
    shared = {"controller": "Job", "stops_as_a_whole": True, "application": usable_name(application_of(document, name))}
    shared["suspend"] = (spec["suspend"] or spec["runPolicy"]["suspend"]).flag()
    jobs = []
    for role in roles:
        pod_spec = role.template["spec"].required("spec: {containers: [{name: main}]}")
        title = job_name(namespace_of(document), f"{name}-{role.name}", found)
        pod = Pod(title, document, [role.template["metadata"]], pod_spec, role.labels)
        job = sized_job(pod, found) | shared | role.fields | {"runtime": sleep_time(pod_spec)}
        jobs.append(found.jobs[add_pods(found, document, pod, job)].data)
    _share_runtime(roles, jobs)
    found.report.read(f"Each {kind} becomes a job for each of its roles, and these stop as a whole.", name)
    found.report.assumed("Distributed training that loses a pod starts again from the beginning, however often.", name)
    if spec["elasticPolicy"]:
        found.report.ignored("Elastic training is not modelled, so the workers keep their number.", jobs[-1]["name"])
    if document["metadata"]["annotations"][_EXCLUSIVE]:
        found.report.ignored("A JobSet's exclusive placement is not modelled.", jobs[0]["name"])


def _share_runtime(roles: list[_Role], jobs: list[Data]) -> None:
    """Workers that only serve a launcher, or do not say how long they run, end with the role that ends the job."""
    last = [job for role, job in zip(roles, jobs, strict=True) if role.ends_the_rest]
    runtimes = [job["runtime"] for job in last or jobs if "runtime" in job]
    longest = "forever" if "forever" in runtimes else max(runtimes, default=None)
    for role, job in zip(roles, jobs, strict=True):
        is_open = "runtime" not in job or (last and not role.ends_the_rest and job["runtime"] == "forever")
        if is_open and job["stops_as_a_whole"]:
            job.pop("runtime", None)
            job |= {} if longest is None else {"runtime": longest}


_TITLE = "JobSets, TrainJobs, PyTorchJobs and MPIJobs"
READERS = (Reader(_TITLE, of_kind(*TRAINING_KINDS), _read, is_workload=True), RUNTIME_READER)
