"""Which of an import's queues, pools and values are not from the one file that an export would write into."""

from collections.abc import Iterator, Mapping

from ..formats import Entry, Found, Importer
from ..kubernetes.manifests.rereading import from_elsewhere
from ..registry import parts
from ..scenario.model import untuned_marks
from ..scenario.model.scenario import Scenario

_MAY_BE_TUNED = "unknown"
"""The mark of what the open scenario had from a file of its own. It equals no fingerprint."""


def carry_marks(found: Found, scenario: Scenario) -> None:
    """Call this before the open scenario is merged in, while `found` holds only what the files gave."""
    given = {*map(untuned_marks.pool_path, found.pools), *map(untuned_marks.queue_path, found.queues)}
    given |= {path for path in scenario.untuned if path.startswith("jobs[") and path[5 : path.index("]")] in found.jobs}
    given |= {f"scheduler.{name}" for name in found.scheduler}
    given |= {f"autoscaler.{name}" for name in (found.autoscaler.data if found.autoscaler else ())}
    kept = scenario.untuned | untuned_marks.marks_for(_left_over(found, scenario), vars(scenario))
    found.other_fields["untuned"] = {path: fingerprint for path, fingerprint in kept.items() if path not in given}


def _left_over(found: Found, scenario: Scenario) -> Iterator[str]:
    """Only where the files bring their own: a trace that is added to a cluster leaves the cluster the person's."""
    if _may_gain_pools(found):
        yield from (untuned_marks.pool_path(pool.name) for pool in scenario.pools)
        yield from (f"autoscaler.{name}" for name in scenario.autoscaler.model_dump(exclude_defaults=True))
    if found.queue_tree.is_configured:
        yield from (untuned_marks.queue_path(queue.path) for queue in scenario.scheduler.queues)
        settings = {name for system in parts(Importer) for name in system.scheduler_settings}
        changed = scenario.scheduler.model_dump(include=settings, exclude_defaults=True)
        yield from (f"scheduler.{name}" for name in changed)


def _may_gain_pools(found: Found) -> bool:
    """Whether the files describe a cluster to which an export could add pools."""
    is_described = bool(found.autoscaler and found.autoscaler.origin is not None)
    return is_described and Importer.of(found.node_autoscaler).pools_share_a_file


def with_marks(scenario: Scenario, found: Found) -> Scenario:
    opened = {queue.path for queue in found.opened.scheduler.queues} if found.opened else set()
    made_up = [
        path
        for path, queue in found.queues.items()
        if path in found.queue_tree.created or (queue.origin is None and path not in opened)
    ]
    configured = {path: queue for path, queue in found.queues.items() if path not in found.queue_tree.created}
    paths = [*map(untuned_marks.queue_path, [*made_up, *_of_several_files(configured)])]
    of_nodes = {id(node.origin) for node in found.nodes}
    described = {name: pool for name, pool in found.pools.items() if id(pool.origin) not in of_nodes}
    if described:
        paths += (untuned_marks.pool_path(name) for name in found.pools if name not in described)
    if found.autoscaler and _may_gain_pools(found) and (pooled := _of_several_files(described)):
        paths += [*map(untuned_marks.pool_path, pooled), *(f"autoscaler.{name}" for name in found.autoscaler.data)]
    marks = scenario.untuned | untuned_marks.marks_for([*paths, *found.untuned], vars(scenario))
    earlier = found.opened.untuned if found.opened else {}
    kept = (path for path, is_as_imported in found.untuned.items() if not is_as_imported and path in marks)
    return scenario.model_copy(update={"untuned": marks | {path: earlier.get(path, _MAY_BE_TUNED) for path in kept}})


def with_job_marks(scenario: Scenario, found: Found) -> Scenario:
    marks = untuned_marks.marks_for(from_elsewhere(found), vars(scenario))
    return scenario.model_copy(update={"untuned": scenario.untuned | marks})


def _of_several_files(entries: Mapping[str, Entry]) -> list[str]:
    """What one of the files gives must not be added to the others."""
    files = {name: entry.origin.source.file for name, entry in entries.items() if entry.origin is not None}
    return list(files) if len(set(files.values())) > 1 else []
