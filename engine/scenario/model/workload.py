"""Jobs: what is asked for, when, how often and for how long."""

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
    Number,
    Period,
    QueuePath,
    Resources,
    Section,
    SpeltDuration,
    Text,
    Upper,
    Whole,
    Words,
    duration_or,
    setting,
)
from ...notation.limits import MAX_ASKS
from ...notation.selectors import check_condition
from ...registry import Feature
from .composition import with_system_settings
from .queues import DEFAULT_QUEUE

Strategy = Literal["PACK", "SPREAD", "STRICT_PACK", "STRICT_SPREAD"]

TORCHRUN_TIMEOUT = "10m"
"""How long torchrun waits by default for all nodes to join."""

SHARED_IN_APPLICATION = ("queue", "repeat", "gang")
"""The settings on which the jobs of one application must agree."""


class Repeat(Section):
    """Submits a job again and again. Each submission is an application of its own."""

    every: Period = setting("Every", "The time between submissions; their average, unless the pattern is fixed.")
    pattern: Annotated[Literal["fixed", "random", "daily"], Lower] = setting(
        "Pattern",
        "fixed: like clockwork. random: at a steady rate (Poisson). daily: at a rate that rises and falls each day.",
        "fixed",
    )
    times: Whole | None = setting("Times", "Stop after this many submissions.", None, ge=1, le=MAX_ASKS)
    until: Duration | None = setting("Until", "Submit nothing at this time or later.", None)
    peak: Duration = setting(
        "Busiest at", "For daily: the time of day with the most submissions; 0s is midnight.", 50400.0
    )
    swing: Number = setting(
        "Swing", "For daily: 0 is a flat rate; 1 is twice the average at the peak and none 12h later.", 0.8, ge=0, le=1
    )


class Distribution(Section):
    """A runtime drawn from the scenario's seed."""

    distribution: Annotated[Literal["exponential", "lognormal", "normal", "uniform"], Lower] = setting(
        "Distribution", "uniform needs a min and a max; the others need a mean."
    )
    mean: Period | None = setting("Mean", "The average runtime, before min and max cut it.", None)
    stddev: Duration | None = setting("Standard deviation", "For normal and lognormal. Empty: half the mean.", None)
    min: Duration | None = setting("Shortest", "Shorter draws are raised to this.", None)
    max: Duration | None = setting("Longest", "Longer draws are cut to this.", None)
    per: Annotated[Literal["ask", "submission"], Lower] = setting(
        "Drawn for each", "ask: every ask has its own runtime. submission: asks submitted together share one.", "ask"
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
        "Gang style", "When the timeout runs out, a soft gang goes on as ordinary asks and a hard gang fails.", "soft"
    )
    timeout: Period = setting("Gang timeout", "Counted from the first placeholder's placement.", 900.0)


def _runtime_form(value: object) -> str:
    return "<drawn>" if isinstance(value, dict | Distribution) else "<fixed>"


_FixedRuntime = Annotated[
    float | Literal["forever"], duration_or("forever", "For an ask that never ends"), SpeltDuration
]
Runtime = Annotated[
    Annotated[_FixedRuntime, Tag("<fixed>")] | Annotated[Distribution, Tag("<drawn>")], Discriminator(_runtime_form)
]
GangChoice = Annotated[
    Annotated[Literal[False], Tag("<off>")] | Annotated[Gang, Tag("<on>")],
    Discriminator(lambda value: "<off>" if value is False else "<on>"),
    BeforeValidator(lambda value: {} if value is True else value),
]


class Children(Section):
    """Nested tasks, which each of the job's asks submits when it starts."""

    count: Whole = setting("Nested tasks", "How many each ask submits.", 1, ge=0, le=MAX_ASKS)
    resources: Resources = setting("Resources of a nested task", "What each needs.", {"cpu": 1})
    runtime: Runtime = setting("Runtime of a nested task", "A duration, forever, or a distribution.", "forever")
    wait: bool = setting(
        "The parent waits",
        "It lends out its CPUs until its nested tasks are done, and its own runtime counts from then.",
        True,
    )


@with_system_settings("job")
class Job(Section):
    """A number of identical asks: pods, tasks or actors."""

    name: Name = setting("Name", "How the job appears in charts, events and actions.")
    queue: QueuePath = setting("Queue", "The leaf queue that it is submitted to.", DEFAULT_QUEUE)
    at: Duration = setting("Arrives at", "When it is submitted, or when its repeats begin.", 0.0)
    count: Whole = setting("Asks", "How many identical asks (pods or tasks) it has.", 1, ge=0, le=MAX_ASKS)
    resources: Resources = setting("Resources of an ask", "What each ask needs. Fractions are allowed.", {"cpu": 1})
    runtime: Runtime = setting(
        "Runtime", "How long each ask runs once it has started: a duration, forever, or a distribution.", "forever"
    )
    repeat: Repeat | None = setting(
        "Repeat", "Submit it again at a fixed interval, at random or on a daily curve.", None
    )
    priority: Whole = setting(
        "Priority",
        "Higher goes first, and cannot be preempted by lower.",
        0,
        only=(Feature.PRIORITIES,),
        ge=-(2**31),
        le=2**31 - 1,
    )
    application: Name | None = setting(
        "Application",
        "Jobs that name one application are one application and one gang, like a Spark driver and its executors.",
        None,
        rare=True,
    )
    driver: bool = setting(
        "Driver",
        "If one of its asks is preempted or evicted, the whole application stops and starts again.",
        False,
        rare=True,
    )
    stops_as_a_whole: bool = setting(
        "Stops as a whole",
        "Its asks make progress only while all of them run, and losing one stops them all, as in distributed training.",
        False,
        rare=True,
    )
    rendezvous_timeout: Period | None = setting(
        "Rendezvous timeout",
        "If it stops as a whole: how long its first asks wait for the rest before it starts again. Empty: for ever.",
        None,
        rare=True,
    )
    checkpoint_every: Period | None = setting(
        "Checkpoint every",
        "An ask that is stopped resumes from its last checkpoint. Empty: it starts again from the beginning.",
        None,
        rare=True,
    )
    gang: GangChoice | None = setting(
        "Gang",
        "Start all asks together or none. false lets the jobs of one application start ask by ask.",
        None,
        only=(Feature.GANGS,),
        rare=True,
    )
    gang_members: Whole | None = setting(
        "Gang members",
        "The minMember of its task group: how many placeholders it has. Further asks are ordinary. Empty: all.",
        None,
        only=(Feature.GANGS,),
        rare=True,
        ge=0,
        le=MAX_ASKS,
    )
    counts_as_pod: bool = setting(
        "Counts as a pod",
        "Each ask also takes 1 of the resource pods, as on Kubernetes. It then preempts two other pods at most.",
        False,
        only=(Feature.PODS,),
        rare=True,
    )
    on_preempt: Annotated[Literal["requeue", "drop"], Lower] = setting(
        "When preempted",
        "requeue: an ask that is preempted or loses its node is replaced by a new one. drop: it is gone.",
        "requeue",
        rare=True,
    )
    grace_period: Duration = setting(
        "Grace period", "How long a preempted or evicted ask keeps its resources.", 0.0, rare=True
    )
    max_unavailable: Whole | None = setting(
        "Pod disruption budget",
        "A drain evicts one of its asks only while fewer than this many are pending or leaving. 0 blocks every drain.",
        None,
        only=(Feature.KUBERNETES_NODES,),
        rare=True,
        ge=0,
    )
    tolerations: Words = setting(
        "Tolerations", "The taints that it accepts, as key or key=value; * accepts all.", (), rare=True
    )
    label_selector: dict[Text, Annotated[Text, AfterValidator(check_condition)]] = setting(
        "Label selector", "Run only on nodes whose labels match: a, !a, in(a,b) or !in(a,b).", {}, rare=True
    )
    placement_group: Annotated[Strategy, Upper] | None = setting(
        "Placement group",
        "The asks are the bundles of one group and start together: STRICT_PACK on one node, STRICT_SPREAD on a node "
        "each, PACK and SPREAD on any.",
        None,
        only=(Feature.PLACEMENT_GROUPS,),
        rare=True,
    )

    children: Children | None = setting(
        "Nested tasks", "Tasks that each ask submits when it starts.", None, only=(Feature.NESTED_TASKS,), rare=True
    )
    keeps_result: bool = setting(
        "Keeps a stored result",
        "A finished ask keeps its node busy until the job is cancelled, as a large result in the object store does.",
        False,
        only=(Feature.STORED_RESULTS,),
        rare=True,
    )

    already_running: bool = setting(
        "Already running",
        "Written by import: its asks were running when the cluster was dumped. The run places them anew at 0s, but no "
        "fix counts on placing them elsewhere.",
        False,
        rare=True,
    )

    @property
    def placeholders(self) -> int:
        """How many it has if its application is a gang."""
        return self.count if self.gang_members is None else self.gang_members

    @property
    def stops_application(self) -> bool:
        """Whether the loss of one of its asks stops every ask of its application."""
        return self.driver or self.stops_as_a_whole

    def child_job(self) -> "Job | None":
        """Its nested tasks as a job of their own. No name that a person can write has brackets."""
        if self.children is None:
            return None
        own = {field: getattr(self.children, field) for field in ("count", "resources", "runtime")}
        return Job.model_construct(name=f"{self.name} [nested]", queue=self.queue, tolerations=self.tolerations, **own)

    def expected_submissions(self, duration: float | None) -> float:
        """About how often it is submitted in a run of this length; infinite if nothing ends its repeats."""
        if self.repeat is None:
            return 1
        end = min((time for time in (duration, self.repeat.until) if time is not None), default=math.inf)
        return min(max(end - self.at, 0) / self.repeat.every + 1, self.repeat.times or math.inf)


WORK_FIELDS = ("name", "at", "count", "resources", "runtime", "repeat", "children")
"""The fields of a job that say what work it is, and not how it is to be treated."""
