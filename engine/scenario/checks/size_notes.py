"""Settings that the cluster's size or its machines leave without effect, under any scheduler and autoscaler."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...notation.errors import Problem, suggest
from ...notation.phrases import counted
from ...notation.quantities import describe_amount, whole
from ...notation.selectors import matches, tolerates
from ...registry import Feature
from ..model.actions import RequestResources
from ..model.cluster import Pool
from ..model.pool_machines import PODS, Machine, Machines, as_launched, head_machine, machines
from ..model.queues import guaranteed_units
from ..model.scenario import USUAL_RESOURCES, Scenario
from .largest_size import most_nodes, most_offered
from .system_notes import Notes


class _Need(NamedTuple):
    resources: tuple[tuple[str, float], ...]
    selector: tuple[tuple[str, str], ...] = ()
    tolerations: tuple[str, ...] = ()

    def fits(self, machine: Machine) -> bool:
        return all(amount <= machine.resources.get(name, 0) for name, amount in self.resources)

    def selects(self, machine: Machine) -> bool:
        return matches(dict(self.selector), machine.labels)

    def runs_on(self, offered: list[Machine], taints: tuple[str, ...] = ()) -> bool:
        return tolerates(self.tolerations, taints) and any(self.fits(each) and self.selects(each) for each in offered)


def size_notes(scenario: Scenario) -> Iterator[Problem]:
    if not scenario.pools:
        return
    offered = {pool.name: [as_launched(scenario, each) for each in machines(scenario, pool)] for pool in scenario.pools}
    needs: dict[_Need, list[str]] = {}
    for job in scenario.jobs_with_children():
        need = _Need(tuple(job.resources.items()), tuple(job.label_selector.items()), job.tolerations)
        needs.setdefault(need, []).append(job.name)
    for pool in scenario.pools:
        if why := _no_nodes(scenario, pool) or _unusable(scenario, pool, offered[pool.name], list(needs)):
            yield Problem(f"pools[{pool.name}]", f"No {scenario.placement.ask_noun} can use this pool: {why}")
    yield from _jobs_that_fit_nowhere(scenario, offered, needs)
    if scenario.has(Feature.QUOTAS):
        yield from _guarantees_beyond_cluster(scenario)
        in_use = {name for kinds in offered.values() for machine in kinds for name in machine.resources}
        in_use |= {name for need in needs for name, _ in need.resources}
        if any(job.counts_as_pod for job in scenario.jobs):
            in_use.add(PODS)
        yield from _limits_on_unused_resources(scenario, in_use)


def _no_nodes(scenario: Scenario, pool: Pool) -> str | None:
    """A max of 0 is how people switch a pool off, so it needs no note."""
    if most_nodes(scenario, pool) or pool.max == 0 or Machines.of(scenario.node_autoscaler).capacity_limits(pool):
        return None
    if scenario.autoscaler.max_workers == 0 and scenario.has(Feature.CLUSTER_MAX):
        return "it starts with no nodes, and the autoscaler's max is 0."
    return "it starts with no nodes, and nothing adds any. Give it some nodes, or turn on an autoscaler."


def _unusable(scenario: Scenario, pool: Pool, offered: list[Machine], needs: list[_Need]) -> str | None:
    requests = [action for action in scenario.actions if isinstance(action, RequestResources)]
    demand = needs + [_Need(tuple(each.resources.items())) for action in requests for each in action.bundles]
    if not needs or any(need.runs_on(offered, pool.taints) for need in demand):
        if pool.initial_nodes or not demand:
            return None
        asked = (dict(need.resources) for need in demand)
        why = Notes.of(scenario.node_autoscaler).why_never_launched(scenario, offered[0], asked)
        return why and f"{why}."
    fitting = [need for need in needs if any(map(need.fits, offered))]
    if not fitting:
        why = f"every job's {scenario.placement.ask_noun}s need more than one node offers"
    elif any(need.runs_on(offered) for need in fitting):
        why = f"no job that fits it tolerates its taints ({', '.join(pool.taints)})"
    else:
        why = "every job that fits it selects labels that it lacks"
    return f"{why}. Its nodes still cost money." if pool.initial_nodes else f"{why}."


def _jobs_that_fit_nowhere(
    scenario: Scenario, offered: Mapping[str, list[Machine]], needs: Mapping[_Need, list[str]]
) -> Iterator[Problem]:
    places = [(offered[pool.name], pool.taints) for pool in scenario.pools]
    places += [([head], ()) for head in [head_machine(scenario)] if head]
    stuck = [name for need in needs if not any(need.runs_on(*place) for place in places) for name in needs[need]]
    if stuck:
        name, nested, _ = stuck[0].partition(" [nested]")
        more = f" The same holds for {counted(len(stuck) - 1, 'more job')}." if stuck[1:] else ""
        message = (
            f"These {scenario.placement.ask_noun}s stay pending for ever, because no pool has nodes whose size, labels "
            "and taints suit them."
        )
        yield Problem(f"jobs[{name}].{'children' if nested else 'resources'}", message + more)


def _limits_on_unused_resources(scenario: Scenario, in_use: set[str]) -> Iterator[Problem]:
    """Any name is a valid resource, so a misspelt one leaves the queue without a limit. Each gets one note."""
    known = sorted({*in_use, *USUAL_RESOURCES})
    limits = [(f"scheduler.queues[{queue.path}]", queue.max) for queue in scenario.scheduler.queues]
    limits += [(f"actions[{index}]", action.max or {}) for index, action in scenario.queue_changes()]
    noted = set(known)
    for where, limit in limits:
        for name in [name for name in limit if name not in noted]:
            noted.add(name)
            remedy = "Have each job ask for 1 of them." if name == PODS else suggest(name, known)
            yield Problem(
                f"{where}.max", f"No job asks for {name} and no pool offers any, so this max limits nothing. {remedy}"
            )


def _guarantees_beyond_cluster(scenario: Scenario) -> Iterator[Problem]:
    """Each resource gets one note, where its guarantees first exceed the cluster."""
    tree, noted = scenario.queue_tree(), set[str]()
    largest: dict[str, float] = {}
    for index, action in [(None, None), *scenario.queue_changes()]:
        if action:
            tree[action.queue] = action.applied_to(tree[action.queue])
        for name, total in guaranteed_units(tree).items():
            if name not in largest:
                largest[name] = most_offered(scenario, name)
            if name not in noted and whole(total) > largest[name] + 1e-6:
                noted.add(name)
                path = max(tree, key=lambda path: tree[path].guaranteed.get(name, 0))
                yield Problem(
                    f"actions[{index}]" if action else f"scheduler.queues[{path}].guaranteed.{name}",
                    f"The guarantees add up to {describe_amount(whole(total), name)}, but the cluster offers at most "
                    f"{describe_amount(largest[name], name)}, so they cannot all be met at once. "
                    f"{scenario.placement.title} accepts them, but a guarantee adds no nodes.",
                )
