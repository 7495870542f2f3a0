"""Acting in the middle of a run: what can be done at the playhead, and the scenario that results."""

from dataclasses import dataclass

from ..analysis.acting import (
    RunEnd,
    act,
    changed_limits,
    changed_settings,
    extended_duration,
    job_to_copy,
    jobs_to_cancel,
    nodes_up,
    queues_at,
    ray_nodes_up,
    sizes_at,
    suspended_at,
    treatment_of,
)
from ..charts.queues import first_resource
from ..notation.durations import TICKS_PER_SECOND
from ..notation.fields import Section
from ..notation.phrases import numbered
from ..registry import Feature
from ..run import Run
from ..scenario.forms.kubernetes_tables import rules_in_words
from ..scenario.forms.system_part import Changeable, queue_forms
from ..scenario.model.actions import ACTIONS, controllers_for
from ..scenario.model.children import child_with_job, child_with_pods, children_of
from ..scenario.model.pods import DEFAULT_NAMESPACE, RULE_LISTS
from ..scenario.model.pool_machines import PODS
from ..scenario.model.queues import DEFAULT_QUEUE, ROOT, Queue
from ..scenario.model.scenario import Scenario
from ..scenario.model.workload import Job

__all__ = [
    "Changeable",
    "Job",
    "Moment",
    "NewJob",
    "act",
    "changeable",
    "changed_limits",
    "changed_settings",
    "child_with_job",
    "child_with_pods",
    "children_of",
    "extended_duration",
    "job_to_copy",
    "moment_of",
    "possible_faults",
    "some_job_can",
]

_FAULTS = {
    "no_capacity": "The cloud runs out of machines",
    "never_join": "New nodes never join",
    "interrupt": "A spot interruption",
    "stop_autoscaler": "The autoscaler stops",
    "restart_scheduler": "The scheduler restarts",
}


@dataclass(frozen=True)
class NewJob:
    """What a job that is submitted in mid-run starts from: a copy of another job, or nothing."""

    resources: dict[str, float]
    settings: dict[str, object]

    @classmethod
    def like(cls, scenario: Scenario, job: Job | None) -> "NewJob":
        return cls(dict(job.resources), treatment_of(scenario, job)) if job else cls({first_resource(scenario): 1}, {})

    @staticmethod
    def free_name(scenario: Scenario) -> str:
        tasks = (job for each in scenario.ray_clusters for job in each.jobs)
        return numbered("extra", (job.name for job in (*scenario.jobs, *tasks)))

    @staticmethod
    def queues(scenario: Scenario) -> list[str]:
        return list(scenario.leaf_queues()) or [DEFAULT_QUEUE]

    @staticmethod
    def namespaces(scenario: Scenario) -> list[str]:
        return list(dict.fromkeys([*(job.namespace for job in scenario.jobs), DEFAULT_NAMESPACE]))

    def resource_names(self, scenario: Scenario) -> list[str]:
        """Those to offer. A pod takes a slot without asking for it."""
        names = [name for name in scenario.resource_names() if name != PODS or name in self.resources]
        return names or list(self.resources)

    def settings_in_words(self) -> str:
        words = (f"{Job.model_fields[name].title} ({_in_words(each)})" for name, each in self._others().items())
        rules = Job.model_validate({"name": "copy"} | {name: self.settings.get(name) for name in RULE_LISTS})
        return ", ".join([*words, *(f'the rule "{rule}"' for rule in rules_in_words(rules))])

    def _others(self) -> dict[str, object]:
        return {name: each for name, each in self.settings.items() if name not in (*RULE_LISTS, "namespace")}


def _in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case dict():
            return ", ".join(f"{name}: {each}" for name, each in value.items()) or "yes"
        case list():
            return ", ".join(value)
    return str(value)


def some_job_can(scenario: Scenario, verb: str) -> bool:
    """Whether a job has a controller, or an operator, that carries out this action."""
    has_controller = any(job.controller in controllers_for(verb) for job in scenario.jobs)
    return scenario.has(Feature.PODS) and (has_controller or bool(scenario.ray_clusters))


@dataclass(frozen=True)
class Moment:
    """What there is to act on at the playhead."""

    run: RunEnd
    time: int
    jobs_to_cancel: dict[str, str]
    job_sizes: dict[str, int]
    suspended: dict[str, bool]
    pool_sizes: dict[str, int]
    """Each pool's nodes that are booting or ready, without those that are draining."""
    nodes: list[str]
    ray_nodes: dict[str, dict[str, str]]
    changed_queues: dict[str, Queue]
    """Those to which actions have given other limits by then."""
    cluster_in_focus: str

    @property
    def scenario(self) -> Scenario:
        return self.run.scenario

    def queues_with_limits(self) -> dict[str, Queue] | None:
        """The queues that can have limits. None if the scheduler has no queue limits."""
        if not self.scenario.has(Feature.QUEUE_TREE):
            return None
        queues = self.scenario.queue_tree() | self.changed_queues
        if not self.scenario.has(Feature.ADMISSION):
            return {path: queue for path, queue in queues.items() if path != ROOT}
        forms, leaves = queue_forms(self.scenario), set(self.scenario.leaf_queues())
        return {path: queue for path, queue in queues.items() if forms.changeable(queue, is_leaf=path in leaves)}


def moment_of(run: Run, time: int, cluster_in_focus: str = "") -> Moment:
    snapshot, stated = run.snapshot(time / TICKS_PER_SECOND), run.scenario.queue_tree()
    return Moment(
        run=RunEnd(run.scenario, run.end, run.stopped_early),
        time=time,
        jobs_to_cancel=jobs_to_cancel(run, time, snapshot),
        job_sizes=sizes_at(run, time),
        suspended=suspended_at(run, time),
        pool_sizes={name: now["ready"] + now["booting"] - now["draining"] for name, now in snapshot["pools"].items()},
        nodes=nodes_up(run, time),
        ray_nodes=ray_nodes_up(run, time),
        changed_queues={path: queue for path, queue in queues_at(run, time).items() if queue != stated[path]},
        cluster_in_focus=cluster_in_focus,
    )


def changeable(scenario: Scenario, queue: Queue) -> list[Changeable]:
    """What admission lets one change of a queue. Empty if the scheduler enforces the limits."""
    return queue_forms(scenario).changeable(queue, is_leaf=queue.path in scenario.leaf_queues())


def possible_faults(scenario: Scenario) -> dict[str, tuple[str, type[Section]]]:
    """By title: the action's name, and its fields."""
    scales = scenario.has(Feature.AUTOMATIC_SCALING)
    return {title: (verb, ACTIONS[verb]) for verb, title in _FAULTS.items() if scales or verb != "stop_autoscaler"}
