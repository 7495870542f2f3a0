"""Jobs: what they request, when, how often and for how long."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Tag, model_validator

from ...notation.durations import format_duration
from ...notation.errors import LocatedProblem, raise_any
from ...notation.fields import (
    Duration,
    Lower,
    Name,
    Period,
    Priority,
    QueuePath,
    Resources,
    Section,
    Share,
    SpeltDuration,
    Text,
    Upper,
    Whole,
    Words,
    duration_or,
    rare_setting,
    setting,
)
from ...notation.limits import MAX_ASKS
from ...notation.selectors import check_condition
from ...registry import Feature
from .composition import with_system_settings
from .pods import PodSettings
from .queues import DEFAULT_QUEUE

Strategy = Literal["PACK", "SPREAD", "STRICT_PACK", "STRICT_SPREAD"]

TORCHRUN_TIMEOUT = "10m"
"""How long torchrun waits by default for all nodes to join."""

SHARED_IN_APPLICATION = ("queue", "repeat", "gang")
"""The settings on which the jobs of one application must agree."""


class Repeat(Section):
    """Submits a job again and again. Each submission is an application of its own."""

    every: Period = setting("Every", "The time between submissions. It is an average, unless the pattern is fixed.")
    pattern: Annotated[Literal["fixed", "random", "daily"], Lower] = setting(
        "Pattern",
        "fixed submits at exact intervals, random at a steady average rate (Poisson), and daily at a rate that rises "
        "and falls each day.",
        "fixed",
    )
    times: Whole | None = setting("Times", "Stop after this many submissions.", None, ge=1, le=MAX_ASKS)
    until: Duration | None = setting("Until", "Submit nothing at this time or later.", None)
    peak: Duration = setting(
        "Busiest at", "For the daily pattern: the busiest time of day, where 0s is midnight.", 50400.0
    )
    swing: Share = setting(
        "Daily swing",
        "For the daily pattern: 0 is a flat rate, and 1 is twice the average at the peak and none 12h later.",
        0.8,
    )


class Distribution(Section):
    """A random runtime, which depends on the scenario's seed."""

    distribution: Annotated[Literal["exponential", "lognormal", "normal", "uniform"], Lower] = setting(
        "Distribution", "uniform needs a min and a max; the others need a mean."
    )
    mean: Period | None = setting("Mean", "The average runtime, before the min and the max are applied.", None)
    stddev: Duration | None = setting(
        "Standard deviation", "For normal and lognormal. Empty means half the mean.", None
    )
    min: Duration | None = setting("Shortest", "A shorter runtime is raised to this.", None)
    max: Duration | None = setting("Longest", "A longer runtime is lowered to this.", None)
    per: Annotated[Literal["ask", "submission"], Lower] = setting(
        "Drawn for each",
        "With ask, each pod or task has its own runtime. With submission, those submitted together share one.",
        "ask",
    )

    @property
    def unused_fields(self) -> tuple[str, ...]:
        return {"uniform": ("mean", "stddev"), "exponential": ("stddev",)}.get(self.distribution, ())

    @model_validator(mode="after")
    def _has_its_parameters(self) -> Self:
        raise_any(self._problems())
        return self

    def _problems(self) -> Iterator[LocatedProblem]:
        for field in ("min", "max") if self.distribution == "uniform" else ("mean",):
            if getattr(self, field) is None:
                yield (field,), f"A {self.distribution} runtime needs a {field}. Give one, such as 10m."
        for field in self.unused_fields:
            if getattr(self, field) is not None:
                yield (field,), f"A {self.distribution} runtime has no {field} to set. Leave it out."
        if self.min is not None and self.max is not None and self.min > self.max:
            yield ("max",), f"{format_duration(self.max)} is below the min. Use {format_duration(self.min)} or more."


class Gang(Section):
    """Placeholders hold room for all members before any of them starts."""

    style: Annotated[Literal["soft", "hard"], Lower] = setting(
        "Gang style", "At the timeout, a soft gang's pods are scheduled one by one, and a hard gang fails.", "soft"
    )
    timeout: Period = setting("Gang timeout", "The time allowed after the first placeholder is placed.", 900.0)


def _runtime_form(value: object) -> str:
    return "<drawn>" if isinstance(value, dict | Distribution) else "<fixed>"


_FixedRuntime = Annotated[float | Literal["forever"], duration_or("forever", "For work that never ends"), SpeltDuration]
Runtime = Annotated[
    Annotated[_FixedRuntime, Tag("<fixed>")] | Annotated[Distribution, Tag("<drawn>")], Discriminator(_runtime_form)
]
GangChoice = Annotated[
    Annotated[Literal[False], Tag("<off>")] | Annotated[Gang, Tag("<on>")],
    Discriminator(lambda value: "<off>" if value is False else "<on>"),
    BeforeValidator(lambda value: {} if value is True else value),
]


class Children(Section):
    """Nested tasks, which each of the job's tasks submits when it starts."""

    count: Whole = setting("Nested tasks", "How many tasks each parent submits.", 1, ge=0, le=MAX_ASKS)
    resources: Resources = setting("Resources of a nested task", "What each nested task requests.", {"cpu": 1})
    runtime: Runtime = setting("Runtime of a nested task", "A duration, forever, or a distribution.", "forever")
    wait: bool = setting(
        "The parent waits",
        "The parent releases its CPUs until its nested tasks are done. Its own runtime starts after that.",
        True,
    )
    in_group: bool = setting(
        "Inside the parent's placement group",
        "Nested tasks run outside their parent's placement group unless this is on, as with "
        "placement_group_capture_child_tasks.",
        False,
    )
    detached: bool = setting(
        "Detached",
        "They are detached actors: they run on when their parent is lost or its job is cancelled, and it does not "
        "wait for them.",
        False,
    )


@with_system_settings("job")
class Job(PodSettings):
    """A number of identical pods, tasks or actors, which Scalescope calls asks."""

    name: Name = setting("Name", "How the job appears in charts, events and actions.")
    queue: QueuePath = setting("Queue", "The leaf queue that the job is submitted to.", DEFAULT_QUEUE)
    at: Duration = setting("Arrives at", "When the job is submitted, or when its repeats begin.", 0.0)
    count: Whole = setting("Asks", "How many identical pods or tasks the job has.", 1, ge=0, le=MAX_ASKS)
    resources: Resources = setting(
        "Resources of an ask", "What each pod or task requests. Fractions are allowed.", {"cpu": 1}
    )
    runtime: Runtime = setting(
        "Runtime", "How long each pod or task runs after it starts: a duration, forever, or a distribution.", "forever"
    )
    repeat: Repeat | None = setting(
        "Repeat", "Submit the job again at fixed intervals, at random or on a daily curve.", None
    )
    priority: Priority = setting(
        "Priority",
        "A higher priority goes first, and cannot be preempted by a lower one.",
        0,
        only=(Feature.PRIORITIES,),
    )
    application: Name | None = rare_setting(
        "Application",
        "Jobs with the same application name form one application and one gang, like a Spark driver and its executors.",
        None,
    )
    driver: bool = rare_setting(
        "Driver",
        "If one of this job's pods or tasks is preempted or evicted, its whole application starts again.",
        False,
    )
    stops_as_a_whole: bool = rare_setting(
        "Stops as a whole",
        "The job makes progress only while all its pods or tasks run, and losing one stops them all, as in "
        "distributed training.",
        False,
    )
    rendezvous_timeout: Period | None = rare_setting(
        "Rendezvous timeout",
        "For a job that stops as a whole: how long its first pods or tasks wait for the rest before it starts again. "
        "Empty means for ever.",
        None,
    )
    checkpoint_every: Period | None = rare_setting(
        "Checkpoint every",
        "Work that is stopped resumes from its last checkpoint. Empty means from the beginning.",
        None,
    )
    gang: GangChoice | None = rare_setting(
        "Gang",
        "Start all the pods together or none. With false, the jobs of one application start pod by pod.",
        None,
        only=(Feature.GANGS,),
    )
    gang_members: Whole | None = rare_setting(
        "Gang members",
        "The task group's minMember: how many pods get a placeholder. Empty means all.",
        None,
        only=(Feature.GANGS,),
        ge=0,
        le=MAX_ASKS,
    )
    placeholder_resources: Resources = rare_setting(
        "Resources of a placeholder",
        "The task group's minResource. A placeholder that is smaller than its pod is released, and the pod has to find "
        "room by itself. Empty means the pod's own requests.",
        {},
        only=(Feature.GANGS,),
    )
    counts_as_pod: bool = rare_setting(
        "Counts as a pod",
        "Each pod also takes 1 of the resource named pods, as on Kubernetes. It can then preempt at most two other "
        "pods.",
        False,
        only=(Feature.PODS,),
    )
    can_preempt: bool = rare_setting(
        "Can preempt",
        "Whether the job's pods may preempt others. With preemptionPolicy: Never, they may not.",
        True,
        only=(Feature.PREEMPTION,),
    )
    on_preempt: Annotated[Literal["requeue", "drop"], Lower] = rare_setting(
        "When preempted",
        "With requeue, a pod or task that is preempted or loses its node is replaced. With drop, it is not.",
        "requeue",
    )
    grace_period: Duration = rare_setting(
        "Grace period", "How long a preempted or evicted pod or task keeps its resources.", 0.0
    )
    max_unavailable: Whole | None = rare_setting(
        "Pod disruption budget",
        "The budget's maxUnavailable: a drain evicts a pod only while fewer than this many are pending or "
        "terminating. 0 blocks every drain.",
        None,
        only=(Feature.KUBERNETES_NODES,),
        ge=0,
    )
    tolerations: Words = rare_setting(
        "Tolerations",
        "The taints that the job tolerates, as key or key=value; * tolerates all. "
        "Add :NoSchedule, say, to tolerate only that effect.",
        (),
    )
    label_selector: dict[Text, Annotated[Text, AfterValidator(check_condition)]] = rare_setting(
        "Label selector", "Run only on nodes whose labels match: a, !a, in(a,b) or !in(a,b).", {}
    )
    placement_group: Annotated[Strategy, Upper] | None = rare_setting(
        "Placement group",
        "The tasks are the bundles of one group and start together: on one node with STRICT_PACK, on a node each with "
        "STRICT_SPREAD, and on any nodes with PACK or SPREAD.",
        None,
        only=(Feature.PLACEMENT_GROUPS,),
    )
    in_group: Name | None = rare_setting(
        "Runs in placement group",
        "The job whose placement group these tasks run in. They use only its bundles, and no node is added for them.",
        None,
        only=(Feature.PLACEMENT_GROUPS,),
    )
    holds_cpus: bool = rare_setting(
        "Holds its CPUs",
        "Turn this off for an actor that does not set num_cpus. It needs a node that has a CPU, free or not, and uses "
        "none while it runs.",
        True,
        only=(Feature.TASKS,),
    )
    detached: bool = rare_setting(
        "Detached",
        "A detached actor or placement group outlives its driver: it runs on when its application or RayJob stops.",
        False,
        only=(Feature.TASKS,),
    )
    children: Children | None = rare_setting(
        "Nested tasks", "Tasks that each task submits when it starts.", None, only=(Feature.NESTED_TASKS,)
    )
    keeps_result: bool = rare_setting(
        "Keeps a stored result",
        "A finished task keeps its node from going idle until the job is cancelled, as a large result in the object "
        "store does.",
        False,
        only=(Feature.STORED_RESULTS,),
    )

    already_running: bool = rare_setting(
        "Already running",
        "An import sets this for pods that were running when the cluster was dumped. The run places them again at 0s, "
        "but no fix relies on moving them.",
        False,
    )

    @property
    def placeholders(self) -> int:
        """How many placeholders it has if its application is a gang."""
        return self.count if self.gang_members is None else self.gang_members

    @property
    def pods_in_all(self) -> int:
        """How many pods of one submission must finish. A DaemonSet's number depends on the nodes."""
        if self.controller == "DaemonSet":
            return 0
        return self.completions if self.controller == "Job" and self.completions is not None else self.count

    @property
    def stops_application(self) -> bool:
        """Whether the loss of one of its asks stops every ask of its application."""
        return self.driver or self.stops_as_a_whole

    @property
    def waits_for_children(self) -> bool:
        return self.children is not None and self.children.wait and not self.children.detached

    def child_job(self) -> "Job | None":
        """Its nested tasks as a job of their own. No name that a person can write has brackets."""
        if self.children is None:
            return None
        own = {field: getattr(self.children, field) for field in ("count", "resources", "runtime", "detached")}
        if self.children.in_group:
            own["in_group"] = self.name if self.placement_group else self.in_group
        return Job.model_construct(name=f"{self.name} [nested]", queue=self.queue, tolerations=self.tolerations, **own)

    def expected_submissions(self, duration: float | None) -> float:
        """About how often it is submitted in a run of this length; infinite if nothing ends its repeats."""
        if self.repeat is None:
            return 1
        end = min((time for time in (duration, self.repeat.until) if time is not None), default=math.inf)
        return min(max(end - self.at, 0) / self.repeat.every + 1, self.repeat.times or math.inf)


WORK_FIELDS = ("name", "at", "count", "resources", "runtime", "repeat", "children")
"""The fields of a job that say what work it is, and not how it is to be treated."""
