"""Changing a workload's manifest wherever it reads differently from its job."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ....formats import Data, Value
from ....formats.writing import changed_keys, put
from ....notation.durations import format_duration
from ....registry import Part, parts
from ....scenario.model.actions import Action
from ....scenario.model.scenario import Scenario
from ....scenario.model.workload import Job
from .. import annotations
from ..jobs import BUILT_IN_CLASSES
from ..workloads import workload_spec
from .containers import tune_host_ports, tune_limits, tune_requests
from .rules import tune_rules

PriorityClasses = Mapping[tuple[int, bool], str]
"""The name of a class, by its value and whether its pods may preempt."""


class PodWriter(Part):
    module = "writing"

    def labels(self, job: Job, scenario: Scenario) -> dict[str, str]:
        """The pods' labels that hold the system's settings of the job. The reverse of `PodReader.job_fields`."""
        return {}

    def annotations(self, job: Job, scenario: Scenario) -> dict[str, str]:
        return {}

    def objects(self, scenario: Scenario) -> Iterable[Data]:
        """For the chosen admission: the objects that the labels of a new file's workloads name."""
        return ()

    def label_workloads(self, workloads: Sequence[tuple[Value, Job]], scenario: Scenario, *, is_new: bool) -> list[str]:
        """For the chosen admission: puts its labels on the workloads themselves. Gives notes."""
        return []


@dataclass(frozen=True)
class Tuning:
    before: Job
    """As the manifest gives it."""
    job: Job
    scenario: Scenario

    def has_changed(self, *fields: str) -> bool:
        return any(getattr(self.before, field) != getattr(self.job, field) for field in fields)


def tune_workload(document: Value, tuning: Tuning, classes: PriorityClasses) -> None:
    is_pod = document["kind"].text() == "Pod"
    template = document if is_pod else workload_spec(document)["template"]
    if not is_pod:
        _tune_controller(document, tuning)
    tune_template(template, tuning, classes)
    selector = document["spec"]["selector"]["matchLabels"]
    for key, value in changed_keys(tuning.before.labels, tuning.job.labels).items():
        if key in selector:
            put(selector.value, [key], value)


def tune_template(template: Value, tuning: Tuning, classes: PriorityClasses) -> None:
    _tune_metadata(template.value, ["metadata"], tuning)
    tune_requests(template["spec"], tuning.before, tuning.job)
    tune_limits(template["spec"], tuning.before, tuning.job)
    tune_host_ports(template["spec"], tuning.before, tuning.job)
    _tune_spec(template["spec"], tuning, classes)


def tune_spark_role(document: Value, role: str, tuning: Tuning, classes: PriorityClasses) -> None:
    """Its sizes are not written, because Spark works the requests out from several settings."""
    spec = document["spec"]["template"] if document["kind"].text().startswith("Scheduled") else document["spec"]
    own = spec[role]
    if role == "executor" and tuning.has_changed("count"):
        put(spec.value, [role, "instances"], tuning.job.count)
    if own and not own["template"]:
        _tune_metadata(own.value, [], tuning)
        _tune_spec(own, tuning, classes)


def _tune_controller(document: Value, tuning: Tuning) -> None:
    job, spec = tuning.job, workload_spec(document)
    keys = {
        "Deployment": {"count": "replicas"},
        "StatefulSet": {"count": "replicas", "pod_management_policy": "podManagementPolicy"},
        "Job": {"count": "parallelism", "completions": "completions", "backoff_limit": "backoffLimit"},
    }.get(tuning.before.controller or "", {})
    for field, key in keys.items():
        if tuning.has_changed(field):
            put(spec.value, [key], getattr(job, field))
    if tuning.before.controller == "Job" and tuning.has_changed("suspend"):
        put(document.value, ["spec", "suspend"], job.suspend)
    if tuning.before.controller == "Job" and tuning.has_changed("pod_failure_policy"):
        rules = [each.value for each in spec["podFailurePolicy"]["rules"] if not _is_on_disruption(each)]
        if job.pod_failure_policy:
            rules.insert(0, {"action": job.pod_failure_policy, "onPodConditions": [{"type": "DisruptionTarget"}]})
        put(spec.value, ["podFailurePolicy", "rules"], rules or None)


def _is_on_disruption(rule: Value) -> bool:
    return any(each["type"].text() == "DisruptionTarget" for each in rule["onPodConditions"])


def _tune_metadata(data: Data, path: list[str], tuning: Tuning) -> None:
    labels, notes = ([dict[str, str](), dict[str, str]()] for _ in range(2))
    for index, job in enumerate((tuning.before, tuning.job)):
        labels[index] |= job.labels
        for system in parts(PodWriter):
            labels[index] |= system.labels(job, tuning.scenario)
            notes[index] |= system.annotations(job, tuning.scenario)
    for section, (old, new) in (("labels", labels), ("annotations", notes)):
        for key, value in changed_keys(old, new).items():
            put(data, [*path, section, key], value)


def _tune_spec(spec: Value, tuning: Tuning, classes: PriorityClasses) -> None:
    job = tuning.job
    tune_rules(spec, tuning.before, job)
    fields: dict[tuple[str, ...], tuple[str, object]] = {
        ("grace_period",): ("terminationGracePeriodSeconds", round(job.grace_period)),
        ("scheduling_gates",): ("schedulingGates", [{"name": name} for name in job.scheduling_gates] or None),
        ("other_scheduler",): ("schedulerName", job.other_scheduler),
        ("node_name",): ("nodeName", job.node_name),
    }
    known = {(value, True): name for name, value in BUILT_IN_CLASSES.items()} | {(0, True): ""} | dict(classes)
    if (name := known.get((job.priority, job.can_preempt))) is not None and not spec["priority"]:
        fields["priority", "can_preempt"] = "priorityClassName", name or None
    for names, (key, value) in fields.items():
        if tuning.has_changed(*names):
            put(spec.value, [key], value)


def timing_annotations(job: Job, actions: Sequence[Action] = ()) -> dict[str, str | None]:
    """`actions` are those on the job, in order of time. An annotation that the job does not need is `None`."""
    sizes = [f"{format_duration(each.at)}={each.to}" for each in actions if each.do == "resize"]
    runtime = format_duration(job.runtime) if isinstance(job.runtime, float | int) else job.runtime
    return {
        annotations.AT: format_duration(job.at) if job.at else None,
        annotations.RUNTIME: runtime if isinstance(runtime, str) and job.controller in (None, "Job") else None,
        annotations.STARTUP_TIME: format_duration(job.startup_time) if job.startup_time else None,
        annotations.REPLICAS: ", ".join(sizes) or None,
        annotations.DELETE_AT: next((format_duration(each.at) for each in actions if each.do == "cancel"), None),
    }
