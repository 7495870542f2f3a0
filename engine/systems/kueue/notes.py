"""Notes on settings that Kueue accepts, and that keep work waiting or have no effect."""

from collections.abc import Iterator

from ...notation.errors import Problem, suggest
from ...notation.phrases import listed, some_of
from ...scenario.checks.system_notes import Notes
from ...scenario.model.children import children_of
from ...scenario.model.queues import DEFAULT_QUEUE
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from .flavors import versions_by_path
from .queue_tree import cluster_queues, is_managed
from .settings import QUOTA_FIELDS, KueueJobSettings, KueueQueueSettings, KueueSettings

_OF_COHORTS_TOO = (*QUOTA_FIELDS, "flavors", "weight", "object_name", "is_cohort")
_GIVE_QUOTA = "Give the queue some, or set admission.quota_check to IgnoreUndeclared."


class KueueNotes(Notes):
    def on_admission(self, scenario: Scenario) -> Iterator[Problem]:
        yield from _on_flavors(scenario)
        yield from _without_effect(scenario)
        queues = cluster_queues(scenario)
        unlabelled = (job for job in scenario.jobs if job.queue == DEFAULT_QUEUE and not is_managed(job, queues))
        if names := [job.name for job in unlabelled if not _is_meant_to_bypass(job)]:
            message = f"No queue is named for {some_of(names)}, so Kueue is bypassed and no quota is used."
            yield Problem(f"jobs[{names[0]}].queue", f"{message} Name a ClusterQueue if that is not meant.")


def _is_meant_to_bypass(job: Job) -> bool:
    return bool(job.controller == "DaemonSet" or job.running_on or KueueJobSettings.of(job).bypasses_kueue)


def _on_flavors(scenario: Scenario) -> Iterator[Problem]:
    settings, queues = KueueSettings.of(scenario.admission), cluster_queues(scenario)
    versions = versions_by_path(scenario.queue_versions(), settings)
    for path in queues:
        for name in versions[path][0].missing[:1]:
            message = f"There is no flavor {name}, so the queue is inactive and admits nothing."
            remedy = suggest(name, [flavor.name for flavor in settings.flavors]) if settings.flavors else ""
            yield Problem(
                f"scheduler.queues[{path}].flavors", f"{message} Add it under admission.flavors. {remedy}".strip()
            )
    lacking: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for job in scenario.served_jobs():
        exists = job.queue in queues and not KueueQueueSettings.of(queues[job.queue]).missing
        needs = [each.needs(job) for each in versions[job.queue]] if exists and is_managed(job, queues) else []
        if uncovered := min((each.uncovered for each in needs), key=len, default=()):
            lacking.setdefault((job.queue, uncovered), []).append(job.name)
    for (path, uncovered), names in list(lacking.items())[:3]:
        message = f"This queue has no quota of {listed(uncovered)}, so Kueue never admits {some_of(names)}."
        yield Problem(f"scheduler.queues[{path}]", f"{message} {_GIVE_QUOTA}")
    for (path, uncovered), names in lacking.items():
        for child in (each for each in children_of(scenario).values() if each.pods.head in names):
            message = f"This cluster never starts, because its queue {path} has no quota of {listed(uncovered)}."
            yield Problem(child.path, f"{message} {_GIVE_QUOTA}")


def _without_effect(scenario: Scenario) -> Iterator[Problem]:
    queues, fields = cluster_queues(scenario), KueueQueueSettings.model_fields
    for queue in (queue for queue in scenario.scheduler.queues if queue.path not in queues):
        changed = (name for name, field in fields.items() if getattr(queue, name) != field.default)
        for name in [name for name in changed if name not in _OF_COHORTS_TOO][:1]:
            message = "This setting has no effect here, because the queues below do not inherit it. Set it on each."
            yield Problem(f"scheduler.queues[{queue.path}].{name}", message)
