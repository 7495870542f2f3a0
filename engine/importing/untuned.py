"""Which of an import's queues, pools and values are not from the one file that an export would write into."""

import difflib
from collections.abc import Iterator, Mapping

from ..formats.found import Entry, Found
from ..scenario.model import untuned_marks
from ..scenario.model.queues import DEFAULT_QUEUE, ROOT
from ..scenario.model.scenario import Scenario

_MOST_TEAMS_NAMED = 30
_MOST_TEAMS_MATCHED = 200
_SCHEDULER_SETTINGS = ("node_sort", "quota_preemption")


def carry_marks(found: Found, scenario: Scenario) -> None:
    """Call this before the open scenario is merged in, while `found` holds only what the files gave."""
    given = {*map(untuned_marks.pool_path, found.pools), *map(untuned_marks.queue_path, found.queues)}
    given |= {f"scheduler.{name}" for name in found.scheduler}
    given |= {f"autoscaler.{name}" for name in (found.autoscaler.data if found.autoscaler else ())}
    kept = scenario.untuned | untuned_marks.marks_for(_left_over(found, scenario), vars(scenario))
    found.top["untuned"] = {path: fingerprint for path, fingerprint in kept.items() if path not in given}


def _left_over(found: Found, scenario: Scenario) -> Iterator[str]:
    """Only where the files bring their own: a trace that is added to a cluster leaves the cluster the person's."""
    if _may_gain_pools(found):
        yield from (untuned_marks.pool_path(pool.name) for pool in scenario.pools)
        yield from (f"autoscaler.{name}" for name in scenario.autoscaler.model_dump(exclude_defaults=True))
    if found.placement.rules is not None:
        yield from (untuned_marks.queue_path(queue.path) for queue in scenario.scheduler.queues)
        changed = scenario.scheduler.model_dump(include=set(_SCHEDULER_SETTINGS), exclude_defaults=True)
        yield from (f"scheduler.{name}" for name in changed)


def _may_gain_pools(found: Found) -> bool:
    """Whether the files describe a cluster to which an export could add pools. It never adds a NodePool."""
    return bool(found.autoscaler and found.autoscaler.origin is not None) and found.autoscaler_kind != "karpenter"


def with_marks(scenario: Scenario, found: Found) -> Scenario:
    opened = {queue.path for queue in found.into.scheduler.queues} if found.into else set()
    made_up = [
        path
        for path, queue in found.queues.items()
        if path in found.placement.created or (queue.origin is None and path not in opened)
    ]
    configured = {path: queue for path, queue in found.queues.items() if path not in found.placement.created}
    paths = [*map(untuned_marks.queue_path, [*made_up, *_of_several_files(configured)])]
    of_nodes = {id(node.origin) for node in found.nodes}
    described = {name: pool for name, pool in found.pools.items() if id(pool.origin) not in of_nodes}
    if described:
        paths += (untuned_marks.pool_path(name) for name in found.pools if name not in described)
    if found.autoscaler and _may_gain_pools(found) and (pooled := _of_several_files(described)):
        paths += [*map(untuned_marks.pool_path, pooled), *(f"autoscaler.{name}" for name in found.autoscaler.data)]
    return scenario.model_copy(update={"untuned": scenario.untuned | untuned_marks.marks_for(paths, vars(scenario))})


def _of_several_files(entries: Mapping[str, Entry]) -> list[str]:
    """What one of the files gives must not be added to the others."""
    files = {name: entry.origin.source.file for name, entry in entries.items() if entry.origin is not None}
    return list(files) if len(set(files.values())) > 1 else []


def report_unknown_queues(found: Found) -> None:
    """Work in a misspelt queue escapes the limits that it was meant to meet, so each such queue is named."""
    placement = found.placement
    known = [path for path in found.queues if path != ROOT]
    used = dict.fromkeys(job.data["queue"] for job in found.jobs.values() if job.origin is not None)
    unknown = [path for path in used if path in placement.created and path not in found.queues]
    if not known or not (unknown := [path for path in unknown if path != DEFAULT_QUEUE]):
        return
    named = ", ".join(unknown[:_MOST_TEAMS_NAMED])
    if len(unknown) > _MOST_TEAMS_NAMED:
        named += f" and {len(unknown) - _MOST_TEAMS_NAMED:,} more"
    found.report.assumed(
        f"Some work is in queues that your configuration does not list, so they were made up: {named}. "
        "The guarantees and limits of the queues beside them do not apply to that work."
    )
    by_name: dict[str, list[str]] = {}
    for path in known:
        by_name.setdefault(_last_name(path), []).append(path)
    for path in unknown[:_MOST_TEAMS_MATCHED]:
        for name in difflib.get_close_matches(_last_name(path), by_name, n=1, cutoff=0.75):
            if meant := [each for each in by_name[name] if not path.startswith(f"{each}.")]:
                found.report.differs(f"There is no queue {path}. Did you mean {' or '.join(meant[:3])}?")


def _last_name(path: str) -> str:
    return path.rpartition(".")[2]
