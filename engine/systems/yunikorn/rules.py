"""YuniKorn's rules for a valid queue configuration."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from ...notation.durations import format_duration
from ...notation.errors import LocatedProblem, quote, suggest
from ...notation.quantities import describe_amount, units, whole
from ...scenario.checks.rules import Rules
from ...scenario.model.queues import DEFAULT_QUEUE, ROOT, Queue, effective_limit, lineage, parent_of
from ...scenario.model.scenario import Scenario

_NAME_PART = re.compile(r"[a-z0-9_:#/@-]{1,64}")

_Limits = dict[str, tuple[float, str]]
"""For each resource, the nearest max at or above a queue, and the queue that sets it."""


class YuniKornRules(Rules):
    def scheduler_problems(self, scenario: Scenario) -> Iterator[LocatedProblem]:
        position = {queue.path: index for index, queue in enumerate(scenario.scheduler.queues)}
        known = dict.fromkeys(path for listed in (ROOT, *position, DEFAULT_QUEUE) for path in lineage(listed))
        unknown = {
            job.queue: index for index, job in reversed(list(enumerate(scenario.jobs))) if job.queue not in known
        }
        for path, index in reversed(unknown.items()):
            message = f"There is no queue {quote(path)}. {suggest(path, known)} Or add it to the scheduler's queues."
            yield ("jobs", index, "queue"), message
        if unknown:
            return
        tree = scenario.queue_tree()
        found = list(queue_problems(tree))
        for path, field, message in found:
            if path in position:
                yield ("scheduler", "queues", position[path], *field), message
            elif field != ("path",):  # A bad name shows again in the listed queue that implies this one.
                yield ("scheduler", "queues"), message
        # The changes of one instant are one new queues.yaml, which is checked as a whole.
        for at, changes in groupby(scenario.queue_changes(), lambda change: change[1].at):
            indexes, actions = zip(*changes, strict=True)
            for action in actions:
                if found or action.queue not in tree:
                    return
                tree[action.queue] = action.applied_to(tree[action.queue])
            found = list(queue_problems(tree))
            for path, field, message in found:
                start = f"At {format_duration(at)} YuniKorn would refuse the {field[0]} of {path}."
                yield ("actions", indexes[-1]), f"{start} {message}"


class QueueProblem(NamedTuple):
    queue: str
    field: tuple[str, ...]
    message: str


def queue_problems(tree: Mapping[str, Queue]) -> Iterator[QueueProblem]:
    """What YuniKorn would refuse in a tree that has every queue, parents before their children."""
    limits: dict[str | None, _Limits] = {None: {}}
    for path, queue in tree.items():
        parent = parent_of(path)
        yield from _own_problems(queue)
        yield from _against_ancestors(queue, tree.get(parent or ""), limits[parent])
        limits[path] = limits[parent] | {name: (amount, path) for name, amount in queue.max.items()}
    yield from _guarantee_sums(tree, limits)


def _own_problems(queue: Queue) -> Iterator[QueueProblem]:
    path = queue.path
    first, *parts = path.split(".")
    if first != ROOT:
        yield QueueProblem(path, ("path",), f"{quote(path)} is not under the root. Write it as root.{path}.")
    elif not all(map(_NAME_PART.fullmatch, parts)):
        message = f"{quote(path)} is not a queue path. Between dots use 1 to 64 letters, digits or _ : # / @ -."
        yield QueueProblem(path, ("path",), message)
    if path == ROOT:
        for field in ("max", "guaranteed"):
            if getattr(queue, field):
                message = "The root always has the whole cluster. Set this on a queue below it."
                yield QueueProblem(path, (field,), message)
    for name, amount in queue.guaranteed.items():
        if amount > queue.max.get(name, amount):
            message = (
                f"{describe_amount(amount, name)} is above the queue's max. "
                f"Use {describe_amount(queue.max[name], name)} or less, or raise the max."
            )
            yield QueueProblem(path, ("guaranteed", name), message)


def _against_ancestors(queue: Queue, parent: Queue | None, limit: _Limits) -> Iterator[QueueProblem]:
    for name, amount in queue.max.items():
        allowed, ancestor = limit.get(name, (amount, ""))
        if amount > allowed:
            message = (
                f"{describe_amount(amount, name)} is above the max of {ancestor}. "
                f"Use {describe_amount(allowed, name)} or less, or raise that max."
            )
            yield QueueProblem(queue.path, ("max", name), message)
    if parent and parent.max_applications and not 0 < (queue.max_applications or 0) <= parent.max_applications:
        message = (
            f"{queue.path} has {queue.max_applications or 'no limit'} while {parent.path} allows "
            f"{parent.max_applications} applications. Give {queue.path} a limit from 1 to {parent.max_applications}."
        )
        yield QueueProblem(queue.path, ("max_applications",), message)


def _guarantee_sums(tree: Mapping[str, Queue], limits: Mapping[str | None, _Limits]) -> Iterator[QueueProblem]:
    sums: dict[str | None, Counter[str]] = defaultdict(Counter)
    for path, queue in reversed(list(tree.items())):
        for name, total in sums[path].items():
            start = f"The guarantees below {path} add up to {describe_amount(whole(total), name)}, which is above"
            limit, owner = limits[path].get(name, (whole(total), path))
            if name in queue.guaranteed and total > units(queue.guaranteed[name]):
                own = f"its own guarantee of {describe_amount(queue.guaranteed[name], name)}"
                yield QueueProblem(path, ("guaranteed", name), f"{start} {own}. Lower them, or raise it.")
            elif name in limits[path] and total > units(limit):
                most = f"the max of {describe_amount(limit, name)} on {owner}"
                yield QueueProblem(owner, ("max", name), f"{start} {most}. Lower them, or raise it.")
        own_units = {name: units(amount) for name, amount in effective_limit(queue.guaranteed).items()}
        sums[parent_of(path)].update(own_units or sums[path])
