"""What KubeRay makes of an entry: the pods that it creates, and the Ray cluster that they form."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...notation.quantities import units, whole
from ...scenario.model.child_clusters import ChildCluster, ChildSystem, PodJobs
from ...scenario.model.children import Child
from ...scenario.model.cluster import Autoscaler, Pool
from ...scenario.model.queues import Scheduler
from ...scenario.model.workload import Job
from .settings import KubeRaySettings, WorkerGroup

SIDECAR = {"cpu": 0.5, "memory": 512 * 2**20}
INIT_CONTAINER = {"cpu": 0.2, "memory": 256 * 2**20}
SUBMITTER = {"cpu": 0.5, "memory": 200 * 2**20}
SUBMITTER_LIMITS = {"cpu": 1, "memory": 2**30}
ASSUMED_CPUS = 1
"""For a pod with no CPU figure, in which Ray would count the CPUs of its node."""

_POOL_SETTING = re.compile(r"pools\[(.+?)\]\.(\w+)")
_Amounts = Mapping[str, float]


def offer(job: Job | None, stated: _Amounts) -> dict[str, float]:
    """What a pod offers Ray. It may have no cpu."""
    amounts: dict[str, float] = {}
    for side in (job.resources, job.limits) if job else ():
        for key, amount in side.items():
            name = "gpu" if key.endswith("gpu") else "TPU" if key == "google.com/tpu" else key
            if name in ("cpu", "memory") or (amount and name in ("gpu", "TPU")):
                amounts[name] = amount
    return {name: math.ceil(amount) for name, amount in {**amounts, **stated}.items()}


def pods_without_cpus(child: Child) -> list[str]:
    """The jobs of its head and workers that give Ray no CPU figure."""
    settings, jobs = KubeRaySettings.of(child.entry), child.templates
    stated = {child.pods.workers[group.name]: group.resources for group in settings.pools}
    stated[child.pods.head] = settings.autoscaler.head
    return [name for name, amounts in stated.items() if "cpu" not in offer(jobs.get(name), amounts)]


def submission_mode(settings: KubeRaySettings) -> str | None:
    return settings.ray_job.submission_mode if settings.ray_job else None


class KubeRayChildren(ChildSystem):
    def pod_jobs(self, entry: ChildCluster) -> PodJobs:
        workers = {group.name: f"{entry.name}-{group.name}" for group in KubeRaySettings.of(entry).pools}
        return PodJobs(f"{entry.name}-head", workers, f"{entry.name}-submitter")

    def implied_jobs(self, entry: ChildCluster, jobs: Mapping[str, Job]) -> Iterator[Job]:
        names = self.pod_jobs(entry)
        head = jobs.get(names.head)
        mode, has_gang = (
            submission_mode(KubeRaySettings.of(entry)),
            any(jobs[n].gang for n in names.names() if n in jobs),
        )
        # A RayJob's gang has a placeholder for a submitter in every mode.
        if head and names.submitter not in jobs and (mode == "K8sJobMode" or (mode and has_gang)):
            # Its memory is added as it runs, since nodes that state none would never hold it.
            shared = {"queue": head.queue, "namespace": head.namespace, "application": head.application}
            yield Job.model_validate({"name": names.submitter, "resources": {"cpu": SUBMITTER["cpu"]}, **shared})

    def as_served(self, entry: ChildCluster, jobs: Mapping[str, Job], counts_memory: bool) -> Iterator[Job]:
        settings, names = KubeRaySettings.of(entry), self.pod_jobs(entry)
        own = [jobs[name] for name in names.names() if name in jobs]
        groups = {names.workers[group.name]: group for group in settings.pools}
        # YuniKorn's shim rejects a minMember of 0, and then ignores all the task groups.
        gang = all(group.min for group in settings.pools) and next((job.gang for job in own if job.gang), False)
        application = next((job.application for job in own if job.application), entry.name)
        shared = {"at": entry.at, "application": application, "gang": gang, "runtime": "forever", "controller": None}
        shared["elastic"] = any(getattr(job, "elastic", False) for job in own)
        for job in own:
            pod = _Pod(job, counts_memory)
            if group := groups.get(job.name):
                pod.as_worker(group)
            elif job.name == names.head:
                pod.as_head(settings)
            else:
                pod.as_submitter(settings)
            if gang and job.name != names.submitter and pod.fields["resources"] != job.resources:
                pod.fields["placeholder_resources"] = job.resources  # KubeRay sizes it from the template.
            yield job.model_copy(update=shared | pod.fields)

    def ends_with_its_work(self, entry: ChildCluster) -> bool:
        return KubeRaySettings.of(entry).ray_job is not None

    def sections(self, entry: ChildCluster, jobs: Mapping[str, Job]) -> dict[str, Any]:
        settings, names = KubeRaySettings.of(entry), self.pod_jobs(entry)
        options = settings.autoscaler
        head = {"cpu": ASSUMED_CPUS} | offer(jobs.get(names.head), options.head)
        shared = ("kind", "version", "idle_timeout", "upscaling_speed", "interval")
        return {
            "pools": tuple(_pool(group, jobs.get(names.workers[group.name])) for group in settings.pools),
            "autoscaler": Autoscaler().model_copy(
                update={name: getattr(options, name) for name in shared} | {"head": head}
            ),
            "scheduler": Scheduler(kind="ray"),
        }

    def keeps_pods_after_its_job(self, entry: ChildCluster) -> tuple[str, ...]:
        job = KubeRaySettings.of(entry).ray_job
        return ("ray_job", "shutdown_after_job_finishes") if job and not job.shutdown_after_job_finishes else ()

    def setting_in_parent(self, entry: ChildCluster, path: str, value: Any) -> tuple[str, Any]:
        groups = {group.name: group for group in KubeRaySettings.of(entry).pools}
        if (match := _POOL_SETTING.fullmatch(path)) and (group := groups.get(match[1])):
            if match[2] == "boot_time":
                return f"jobs[{self.pod_jobs(entry).workers[group.name]}].startup_time", value
            if match[2] in ("min", "max", "initial") and isinstance(value, int):
                value = -(-value // group.num_of_hosts)
        return super().setting_in_parent(entry, path, value)


def _pool(group: WorkerGroup, job: Job | None) -> Pool:
    """It counts pods, as Ray does."""
    hosts = group.num_of_hosts
    fields = {
        "resources": {"cpu": ASSUMED_CPUS} | offer(job, group.resources),
        "min": group.min * hosts,
        "max": None if group.max is None else group.max * hosts,
        "initial": group.initial_replicas * hosts,
        "boot_time": job.startup_time if job else 0.0,
        **{name: getattr(group, name) for name in ("labels", "idle_timeout", "priority")},
    }
    return Pool(name=group.name).model_copy(update=fields)


class _Pod:
    """The fields in which the pods that KubeRay creates differ from their template."""

    def __init__(self, template: Job, counts_memory: bool) -> None:
        self._template, self._counts_memory = template, counts_memory
        self._amounts = {
            name: dict(amounts)
            for name in ("resources", "limits", "scored_requests")
            if (amounts := getattr(template, name)) or name == "resources"
        }
        self.fields: dict[str, Any] = {**self._amounts, "count": 1, "gang_members": None}

    def as_head(self, settings: KubeRaySettings) -> None:
        self.fields["owned_by"] = "custom"
        if settings.autoscaler.kind == "ray":
            self._add(settings.autoscaler.sidecar or SIDECAR, settings.autoscaler.sidecar or SIDECAR)
            self.fields["local_storage"] = True  # It shares a volume of logs with its sidecar.
        if submission_mode(settings) == "SidecarMode":
            self._add(SUBMITTER, SUBMITTER_LIMITS)

    def as_worker(self, group: WorkerGroup) -> None:
        pods, members = group.initial_replicas * group.num_of_hosts, group.min * group.num_of_hosts
        self.fields |= {"count": pods, "gang_members": members, "owned_by": "custom"}
        self.fields["counted_requests"] = self._template.resources or {"cpu": 0}  # Kueue sees no init container.
        for amounts in self._amounts.values():
            amounts |= {name: max(least, amounts.get(name, 0)) for name, least in self._counted(INIT_CONTAINER)}

    def as_submitter(self, settings: KubeRaySettings) -> None:
        self.fields |= {
            "count": int(submission_mode(settings) == "K8sJobMode"),
            "gang_members": int(bool(settings.ray_job)),
        }
        requests = self._amounts["resources"]
        if requests == {"cpu": SUBMITTER["cpu"]} and "limits" not in self._amounts:
            requests |= self._counted(SUBMITTER)
            self.fields["limits"] = dict(self._counted(SUBMITTER_LIMITS))

    def _add(self, requests: _Amounts, limits: _Amounts) -> None:
        for side, amounts in self._amounts.items():
            for name, amount in self._counted(limits if side == "limits" else requests):
                amounts[name] = whole(units(amounts.get(name, 0)) + units(amount))

    def _counted(self, amounts: _Amounts) -> Iterator[tuple[str, float]]:
        return ((name, amount) for name, amount in amounts.items() if name != "memory" or self._counts_memory)
