"""Queue settings that YuniKorn accepts, but that do not do what they seem to."""

from collections.abc import Iterator

from ...notation.errors import Problem, quote, suggest
from ...notation.phrases import some_of
from ...scenario.checks.system_notes import Notes
from ...scenario.model.queues import Queue, parent_of
from ...scenario.model.scenario import Scenario
from .queue_properties import PROPERTIES


class YuniKornNotes(Notes):
    def on_scheduler(self, scenario: Scenario) -> Iterator[Problem]:
        tree = scenario.queue_tree()
        parents = tree.keys() - scenario.leaf_queues()
        for path in dict.fromkeys(job.queue for job in scenario.jobs if job.queue in parents):
            jobs = [job.name for job in scenario.jobs if job.queue == path]
            children = some_of(child for child in tree if parent_of(child) == path)
            message = (
                f"YuniKorn rejects {some_of(jobs)}, because {path} is a parent{children and f' of {children}'} and "
                f"only leaf queues take jobs. Move {'them' if jobs[1:] else 'it'} to a leaf queue."
            )
            yield Problem(f"jobs[{jobs[0]}].queue", message)
        guaranteed = {path for path, queue in tree.items() if any(queue.guaranteed.values())}
        for path, queue in tree.items():
            yield from (Problem(f"scheduler.queues[{path}].{field}", text) for field, text in _ignored_settings(queue))
            if path in guaranteed and path not in parents:
                for prefix in (path[:end] for end in range(len(path)) if path[end] != "." and path[:end] in guaranteed):
                    message = (
                        f"YuniKorn v1.8 mistakes {prefix} for an ancestor of {path}, because one path starts with the "
                        f"other. So {path} can preempt it below its guarantee. Rename one of them."
                    )
                    yield Problem(f"scheduler.queues[{path}].path", message)


def _ignored_settings(queue: Queue) -> Iterator[tuple[str, str]]:
    for field in ("guaranteed", "max"):
        if (limit := getattr(queue, field)) and not any(limit.values()):
            yield field, "YuniKorn ignores a limit that is all zeros, as if it were not set."
    for name, value in queue.properties.items():
        if name not in PROPERTIES:
            yield f"properties[{name}]", f"This property is not known, so it is ignored. {suggest(name, PROPERTIES)}"
        elif not PROPERTIES[name].accepts(value):
            remedy = f"Use {PROPERTIES[name].allowed}."
            yield f"properties[{name}]", f"YuniKorn ignores {quote(value)} and uses the default. {remedy}"
