"""Levers that no answer names, tried when those that it does name have failed. Each is a setting that is read."""

from collections.abc import Iterator

from ....scenario.editing.paths import path_within
from ....scenario.model.queues import lineage
from ....systems.yunikorn.queue_properties import PROPERTIES, inherited, value_of
from ...answers import Answer
from ..goals import AsksStart, Goal
from . import faults, growth, preferences, queues, removal
from .by_reason import Cure
from .candidate import Lever, only, shorten, switch, through
from .situation import MOST_POOLS, Case


def long_shots(case: Case, goal: Goal) -> Iterator[Lever]:
    """The likeliest first, in case the runs do not last."""
    answer = case.answers[0]
    cures: tuple[Cure, ...]
    if isinstance(goal, AsksStart):
        cures = (
            growth.keep_nodes_longer,
            preferences.prefer_another_pool,
            _more_room,
            _ahead_in_the_queues,
            _grow_sooner,
        )
    else:
        cures = (_keep_nodes_less_long, _fewer_shields, preferences.prefer_another_pool, _remove_more, _other_nodes)
    for cure in (*cures, _other_node_order, preferences.change_expander, faults.upgrade_ray):
        yield from cure(case, answer)


def _keep_nodes_less_long(case: Case, _: Answer) -> Iterator[Lever]:
    for path, seconds in case.timers():
        yield from shorten(path, seconds, removal.SHORTEST_TIMER)


def _more_room(case: Case, answer: Answer) -> Iterator[Lever]:
    autoscaler = case.scenario.autoscaler
    if autoscaler.scales:
        yield from growth.raise_pool_max(case, answer)
        yield from growth.keep_warm(case, answer)
    if case.reads(autoscaler, "max_workers"):
        yield from growth.raise_cluster_max(case, answer)
    if all(case.reads(pool, "limits") for pool in case.scenario.pools):
        yield from growth.raise_pool_limits(case, answer)


def _grow_sooner(case: Case, answer: Answer) -> Iterator[Lever]:
    if case.scenario.autoscaler.scales:
        yield from growth.launch_faster(case, answer)
        yield from growth.look_sooner(case, answer)


def _ahead_in_the_queues(case: Case, answer: Answer) -> Iterator[Lever]:
    if not case.reads(case.queues["root"], "guaranteed"):
        return
    yield from queues.raise_guarantee(case, answer)
    yield from queues.raise_queue_max(case, answer)
    for job in case.waiting(answer)[:1]:
        highest = max((other.priority for other in case.scenario.jobs if other.name != job.name), default=None)
        if highest is not None and highest >= job.priority:
            yield from through(f"jobs[{job.name}].priority", [highest + 1], "to be first in line")
        properties = inherited(case.queues[queue].properties for queue in reversed(lineage(job.queue)))
        path = f"scheduler.queues[{job.queue}].properties"
        for name in ("application.sort.policy", "application.sort.priority"):
            for choice in PROPERTIES[name].choices:
                yield from switch(path_within(path, name), value_of(name, properties), choice)
        yield from switch(path_within(path, "preemption.delay"), value_of("preemption.delay", properties), "1s")


def _fewer_shields(case: Case, answer: Answer) -> Iterator[Lever]:
    for pool in case.pools(answer):
        if case.reads(pool, "budgets"):
            yield from removal.consolidate(case, answer)
            yield from removal.widen_budget(case, answer)
            yield from removal.allow_spot_to_spot(case, answer)
    if all(case.reads(job, "max_unavailable") for job in case.scenario.jobs[:1]):
        yield from removal.allow_more_unavailable(case, answer)


def _remove_more(case: Case, answer: Answer) -> Iterator[Lever]:
    autoscaler = case.scenario.autoscaler
    if not autoscaler.scales:
        return
    yield from removal.lower_pool_min(case, answer)
    for field in ("scale_down_utilization_threshold", "scale_down_gpu_utilization_threshold"):
        if case.reads(autoscaler, field):
            yield from through(f"autoscaler.{field}", removal.thresholds_above(getattr(autoscaler, field)))
    if case.reads(autoscaler, "max_drain_parallelism"):
        yield from removal.remove_more_at_once(case, answer)


def _other_nodes(case: Case, answer: Answer) -> Iterator[Lever]:
    for pool in case.pools(answer):
        yield from through(f"pools[{pool.name}].initial", range(pool.initial_nodes - 1, -1, -1))
    if case.scenario.autoscaler.scales:  # Work may then land on a cheaper node, or pack better.
        yield from (only(growth.warmer(case, pool, 1)) for pool in case.scenario.pools[:MOST_POOLS])
    yield from preferences.allow_other_machines(case, answer)


def _other_node_order(case: Case, _: Answer) -> Iterator[Lever]:
    scheduler = case.scenario.scheduler
    if case.reads(scheduler, "node_sort"):
        for order in ("binpacking", "fair"):
            yield from switch("scheduler.node_sort", scheduler.node_sort, order)
