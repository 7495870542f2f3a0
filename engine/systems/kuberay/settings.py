"""The settings of a RayCluster or RayJob. What its pods ask of Kubernetes stands in their jobs."""

from typing import Annotated, Literal, Self, get_args

from pydantic import model_validator

from ...notation.errors import BrokenRules
from ...notation.fields import (
    Duration,
    Lower,
    Name,
    Number,
    Period,
    Priority,
    Resources,
    Section,
    SpeltDuration,
    Text,
    Upper,
    Whole,
    any_case,
    duration_or,
    rare_setting,
    setting,
)
from ...notation.limits import MAX_NODES
from ...registry import Feature, SystemSettings

SubmissionMode = Literal["K8sJobMode", "HTTPMode", "SidecarMode"]
DeletionPolicy = Literal["DeleteCluster", "DeleteWorkers", "DeleteSelf", "DeleteNone"]

CONSERVATIVE_SPEED, DEFAULT_SPEED = 1, 1000
_FROM_THE_POD = "An amount that is not given is the limit of the pod's job, or else its request, rounded up."


class WorkerGroup(Section):
    """A worker group. Its pods are the scenario's job CLUSTER-GROUP."""

    name: Name = setting("Name", "The groupName.")
    min: Whole = setting("Min replicas", "The group never has fewer replicas.", 0, ge=0, le=MAX_NODES)
    max: Whole | None = setting(
        "Max replicas", "The most replicas that the group may have. Empty means no limit.", None, ge=0, le=2**31 - 1
    )
    initial: Whole | None = setting(
        "Replicas at the start",
        "The pods are kept between the min and the max, but Kueue counts this as it is. Empty means the min.",
        None,
        ge=0,
        le=MAX_NODES,
    )
    resources: Resources = setting(
        "What a worker offers Ray", f"As in rayStartParams or the group's resources. {_FROM_THE_POD}", {}
    )
    num_of_hosts: Whole = rare_setting(
        "Hosts in a replica", "A replica is this many pods, which come and go together.", 1, ge=1, le=MAX_NODES
    )
    labels: dict[Text, Text] = rare_setting("Ray labels", "The workers' labels, which tasks' selectors match.", {})
    idle_timeout: Duration | None = rare_setting(
        "Idle timeout", "With v2, this replaces the autoscaler's idle timeout for the group.", None
    )
    priority: Priority = rare_setting("Priority", "With v2, this breaks ties between groups. The higher wins.", 0)

    def within_bounds(self, replicas: int) -> int:
        return max(self.min, replicas if self.max is None else min(replicas, self.max))

    @property
    def initial_replicas(self) -> int:
        return self.within_bounds(self.initial or 0)

    @model_validator(mode="after")
    def _min_is_within_max(self) -> Self:
        if self.max is not None and self.min > self.max:
            message = f"{self.max} is below the group's min. Use {self.min} or more, or lower the min."
            raise BrokenRules([(("max",), message)])
        return self


class AutoscalerOptions(Section):
    """Ray's autoscaler, which runs in a sidecar of the head pod."""

    kind: Annotated[Literal["ray", "none"], Lower] = setting(
        "Autoscaler", "ray is enableInTreeAutoscaling. With none, tasks never change the number of pods.", "ray"
    )
    version: Annotated[Literal["v2", "v1"], Lower] = setting("Version", "Which of Ray's autoscalers runs.", "v2")
    head: Resources = setting(
        "What the head offers Ray", f"With cpu: 0 it takes no tasks that need a CPU. {_FROM_THE_POD}", {}
    )
    idle_timeout: Duration = setting(
        "Idle timeout", "A worker that has run nothing for longer than this is removed.", 60.0
    )
    upscaling_speed: Number = setting(
        "Upscaling speed",
        "A group can add this many times its running workers at once. The upscalingMode Conservative is 1.",
        float(DEFAULT_SPEED),
        ge=0,
        le=10**9,
    )
    interval: Period = rare_setting("Time between passes", "How often the autoscaler looks at the cluster.", 5.0)
    sidecar: Resources = rare_setting(
        "Requests of the sidecar", "They are added to the head pod's. Empty means 500m of cpu and 512Mi of memory.", {}
    )
    allocate_timeout: Period = rare_setting(
        "Time that a pod has to join",
        "v2 deletes a worker pod that has not joined after this long, and decides afresh. This is "
        "RAY_AUTOSCALER_RECONCILE_ALLOCATE_STATUS_TIMEOUT_S.",
        3600.0,
    )
    pending_idle_timeout: Duration | None = rare_setting(
        "Idle timeout of pending pods",
        "v2 deletes a pod that has not joined once no work has needed it for this long. Empty means never. This is "
        "RAY_AUTOSCALER_PENDING_NODE_IDLE_TIMEOUT_S.",
        None,
    )


class DeletionRule(Section):
    """One rule of a RayJob's deletionStrategy."""

    policy: Annotated[DeletionPolicy, any_case(*get_args(DeletionPolicy))] = setting("Policy", "What is deleted.")
    job_status: Annotated[Literal["SUCCEEDED", "FAILED", "DEPLOYMENT_FAILED"], Upper] | None = setting(
        "Job status",
        "How the job must have ended. FAILED is only a failure of its own work. DEPLOYMENT_FAILED, which is "
        "jobDeploymentStatus: Failed, is any failure, such as a missed deadline. Empty means either way.",
        None,
    )
    ttl: Duration = setting("After", "The time from the job's end to the deletion.", 0.0)


class RayJob(Section):
    """The cluster is made for one run of its tasks, which are submitted once it is ready."""

    submission_mode: Annotated[SubmissionMode, any_case(*get_args(SubmissionMode))] = setting(
        "Submission mode",
        "K8sJobMode submits from a pod of its own, the job NAME-submitter, and HTTPMode from the operator. Both wait "
        "for every worker. SidecarMode submits from the head pod as soon as that is up.",
        "K8sJobMode",
    )
    shutdown_after_job_finishes: bool = setting(
        "Shut down when finished", "The cluster is deleted once the job has succeeded, or failed for good.", False
    )
    ttl_after_finished: Duration = setting("Time until shutdown", "How long the cluster outlives the job.", 0.0)
    backoff_limit: Whole = setting(
        "Backoff limit", "How often a failed job starts again, from nothing and on a new cluster.", 0, ge=0, le=1000
    )
    runtime: Annotated[
        float | Literal["forever"], duration_or("forever", "For a job that never ends"), SpeltDuration
    ] = rare_setting(
        "Runtime of the entrypoint", "The job ends when its tasks have, but lasts at least this long.", 0.0
    )
    active_deadline: Period | None = rare_setting(
        "Active deadline", "The job fails for good if an attempt takes longer, start-up included.", None
    )
    pre_running_deadline: Period | None = rare_setting(
        "Deadline for starting", "An attempt fails if its cluster is not ready after this long.", None
    )
    deletion_rules: tuple[DeletionRule, ...] = rare_setting(
        "Deletion rules", "A deletionStrategy. If it has rules, they take the place of shutting down when finished.", ()
    )


class KubeRaySettings(SystemSettings):
    section = "child"
    after = "at"

    autoscaler: AutoscalerOptions = setting("Autoscaler", "What adds and removes workers.", AutoscalerOptions())
    pools: tuple[WorkerGroup, ...] = setting("Worker groups", "The cluster's groups of workers.", ())
    ray_job: RayJob | None = setting("RayJob", "Set this for a RayJob. Empty means a RayCluster.", None)
    suspend: bool = rare_setting(
        "Suspended", "It has no pods until a resume action on job NAME-head, or until Kueue admits it.", False
    )
    gcs_fault_tolerance: bool = rare_setting(
        "GCS fault tolerance", "The workers outlive the head by 10m, and a new head takes them back.", False
    )

    def unread(self, section: Section) -> set[str]:
        """The fields of its autoscaler, or of one of its groups, that have no effect as the autoscaler is set."""
        if self.autoscaler.kind == "none":
            return {*AutoscalerOptions.model_fields, "priority"} - {"kind", "head"}
        if self.autoscaler.version == "v2":
            return set()
        is_group = isinstance(section, WorkerGroup)
        return {"idle_timeout", "priority"} if is_group else {"allocate_timeout", "pending_idle_timeout"}

    def timers(self) -> list[float]:
        options, job = self.autoscaler, self.ray_job or RayJob()
        deadlines = (options.pending_idle_timeout, job.active_deadline, job.pre_running_deadline)
        ttls = (job.ttl_after_finished, *(rule.ttl for rule in job.deletion_rules))
        runtime = 0.0 if job.runtime == "forever" else job.runtime
        return [options.allocate_timeout, runtime, *ttls, *filter(None, deadlines)]


class TaskSettings(SystemSettings):
    section = "job"
    after = "on_preempt"

    max_retries: Whole | None = rare_setting(
        "Retries",
        "Inside Kubernetes: how often work starts again after its worker dies without a drain. It is a task's "
        "max_retries (3 if empty), an actor's max_restarts (0), or the max_failures of a job that stops as a whole "
        "(0). -1 means no limit.",
        None,
        only=(Feature.NODES_ARE_PODS,),
        ge=-1,
    )
