"""Notes on a valid scenario: settings that have no effect, and pairings that nobody deploys."""

from collections.abc import Iterator

from ...notation.durations import format_duration
from ...notation.errors import Problem, quote, suggest
from ...notation.fields import Section
from ...notation.phrases import some_of
from ...systems.karpenter.notes import karpenter_notes
from ...systems.yunikorn.queue_properties import PROPERTIES
from ..imported.caveats import caveats
from ..model.actions import RequestResources, SetQueue
from ..model.pool_machines import machines
from ..model.queues import parent_of
from ..model.scenario import Scenario
from .memory_notes import memory_notes
from .size_notes import size_notes

_UNUSUAL_PAIRINGS = {
    ("yunikorn", "ray"): "Ray's autoscaler reads Ray's own demand, not pods that YuniKorn marks",
    ("ray", "cluster-autoscaler"): "Cluster Autoscaler sees pods, not Ray's tasks",
    ("ray", "karpenter"): "Karpenter sees pods, not Ray's tasks",
    ("yunikorn", "vertex"): "Vertex AI runs Ray alone, with no Kubernetes scheduler of your own",
}

_LIKE_THE_MACHINE = 0.75
"""Kubernetes keeps a little of a node for itself."""
_SPEED_MEANT_AS_OFF = 0.01
_AT_SPEED_ZERO = {
    "ray:v2": "v2 still launches one node for each pool in every pass",
    "ray:v1": "v1 always lets five nodes of each pool boot at once",
    "ray:1.3": "Ray 1.3 always lets five nodes of each pool boot at once",
}


def notes(scenario: Scenario) -> list[Problem]:
    found = [Problem("scheduler.kind", text) for text in [pairing_note(scenario)] if text]
    found += memory_notes(scenario)
    found += _unread_settings(scenario)
    found += _idle_actions(scenario)
    found += _speed_notes(scenario)
    found += _overridden_machines(scenario)
    found += karpenter_notes(scenario)
    found += size_notes(scenario)
    if scenario.scheduler_kind == "yunikorn":
        found += _queue_notes(scenario)
    return found + [Problem("", sentence) for sentence in caveats(scenario)]


def pairing_note(scenario: Scenario) -> str | None:
    scheduler, autoscaler = scenario.scheduler_kind, scenario.autoscaler.kind
    if why := _UNUSUAL_PAIRINGS.get((scheduler, autoscaler)):
        return (
            f"{scenario.placement.title} with {scenario.node_autoscaler.title} is not a pairing that people "
            f"deploy: {why}. It runs here as if the two were wired together."
        )
    return None


def _unread_settings(scenario: Scenario) -> Iterator[Problem]:
    """One note for each field, at the first place that sets it."""
    sections: list[tuple[str, Section]] = [("autoscaler", scenario.autoscaler), ("scheduler", scenario.scheduler)]
    sections.append(("faults", scenario.faults))
    sections += [(f"pools[{pool.name}]", pool) for pool in scenario.pools]
    sections += [(f"scheduler.queues[{queue.path}]", queue) for queue in scenario.scheduler.queues]
    sections += [(f"jobs[{job.name}]", job) for job in scenario.jobs]
    unread = {
        model: {name: field.default for name, field in model.model_fields.items() if not scenario.reads(field)}
        for model in {type(section) for _, section in sections}
    }
    systems = f"{scenario.systems_in_words} as they are set"
    for path, section in sections:
        defaults = unread[type(section)]
        for name in [name for name, default in defaults.items() if getattr(section, name) != default]:
            del defaults[name]
            yield Problem(f"{path}.{name}", f"It has no effect with {systems}.")


def _speed_notes(scenario: Scenario) -> Iterator[Problem]:
    speed = scenario.autoscaler.upscaling_speed
    if speed is None or speed >= _SPEED_MEANT_AS_OFF:
        return
    for system in scenario.systems() & _AT_SPEED_ZERO.keys():
        unset = ", and reads 0 as not set" if speed == 0 and system != "ray:v2" else ""
        yield Problem(
            "autoscaler.upscaling_speed",
            f"{speed:g} does not switch scaling off: {_AT_SPEED_ZERO[system]}{unset}. To hold a pool's size, give it "
            "the same min and max.",
        )


def _overridden_machines(scenario: Scenario) -> Iterator[Problem]:
    """As when an imported pool is given another machine type by its path, and keeps its old size."""
    for pool in (pool for pool in scenario.pools if pool.machine_type and pool.resources):
        (listed,) = machines(scenario, pool.model_copy(update={"resources": {}}))
        for name in ("cpu", "gpu"):
            own, usual = pool.resources.get(name), listed.size.get(name, 0)
            if own and not _LIKE_THE_MACHINE * usual <= own <= usual / _LIKE_THE_MACHINE:
                sizes = f"A node offers {own:g} {name}, though {pool.machine_type} has {usual:g}"
                yield Problem(f"pools[{pool.name}].resources", f"{sizes}. Empty this to take the machine's size.")


def _idle_actions(scenario: Scenario) -> Iterator[Problem]:
    for index, action in enumerate(scenario.actions):
        path = f"actions[{index}]"
        if scenario.duration is not None and action.at > scenario.duration:
            yield Problem(path, f"It never happens: the run ends at {format_duration(scenario.duration)}.")
        elif isinstance(action, RequestResources) and not scenario.autoscaler.has_head:
            yield Problem(path, "It has no effect: only Ray's autoscaler reads request_resources.")
        elif isinstance(action, SetQueue) and scenario.scheduler_kind != "yunikorn":
            yield Problem(path, "It has no effect: only YuniKorn has queue limits.")


def _queue_notes(scenario: Scenario) -> Iterator[Problem]:
    tree = scenario.queue_tree()
    parents = tree.keys() - scenario.leaf_queues()
    for path in dict.fromkeys(job.queue for job in scenario.jobs if job.queue in parents):
        jobs = [job.name for job in scenario.jobs if job.queue == path]
        children = some_of(child for child in tree if parent_of(child) == path)
        message = (
            f"YuniKorn rejects {some_of(jobs)}, because {path} is a parent{children and f' of {children}'} and only "
            f"leaf queues take jobs. Move {'them' if jobs[1:] else 'it'} to a leaf queue."
        )
        yield Problem(f"jobs[{jobs[0]}].queue", message)
    guaranteed = {path for path, queue in tree.items() if any(queue.guaranteed.values())}
    for path, queue in tree.items():
        where = f"scheduler.queues[{path}]"
        for field in ("guaranteed", "max"):
            if (limit := getattr(queue, field)) and not any(limit.values()):
                yield Problem(f"{where}.{field}", "YuniKorn ignores a limit that is all zeros, as if it were not set.")
        for name, value in queue.properties.items():
            if name not in PROPERTIES:
                yield Problem(f"{where}.properties[{name}]", f"It is ignored. {suggest(name, PROPERTIES)}")
            elif not PROPERTIES[name].accepts(value):
                message = f"YuniKorn ignores {quote(value)} and uses the default. Use {PROPERTIES[name].allowed}."
                yield Problem(f"{where}.properties[{name}]", message)
        if path in guaranteed and path not in parents:
            for prefix in (path[:end] for end in range(len(path)) if path[end] != "." and path[:end] in guaranteed):
                message = (
                    f"YuniKorn v1.8 takes {prefix} for an ancestor of {path}, whose path starts with the same letters, "
                    f"so {path} can preempt it below its guarantee. Rename one of them."
                )
                yield Problem(f"{where}.path", message)
