"""Settings that the cluster's size or its machines leave without effect, under any scheduler and autoscaler."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...notation.errors import Problem, suggest
from ...notation.phrases import counted
from ...notation.quantities import describe_amount, whole
from ...notation.selectors import tolerates
from ...notation.taints import untolerated
from ...registry import Feature
from ..model.actions import RequestResources
from ..model.cluster import Pool
from ..model.near_misses import near_tolerations, node_labels
from ..model.node_filters import NodeFilter, OpenLabels
from ..model.pods import HOSTNAME, NODE_NAME, ZONE
from ..model.pool_machines import PODS, Machines, as_launched, head_machine, machines
from ..model.queues import guaranteed_units
from ..model.scenario import USUAL_RESOURCES, Scenario
from ..model.workload import Job
from .largest_size import most_nodes, most_offered
from .system_notes import Notes


class _Place(NamedTuple):
    """A node that a pool lists or could launch."""

    resources: Mapping[str, float]
    labels: Mapping[str, str]
    open_labels: OpenLabels
    taints: tuple[str, ...] = ()


class _Need(NamedTuple):
    resources: tuple[tuple[str, float], ...]
    filter: NodeFilter = NodeFilter()

    def fits(self, place: _Place) -> bool:
        return all(amount <= place.resources.get(name, 0) for name, amount in self.resources)

    def suits(self, place: _Place) -> bool:
        """Whatever its taints."""
        return self.fits(place) and self.filter.could_select(place.labels, place.open_labels)

    def runs_on(self, places: Iterable[_Place]) -> bool:
        return any(self.suits(each) and tolerates(self.filter.tolerations, each.taints) for each in places)


def _places(scenario: Scenario, pool: Pool) -> list[_Place]:
    of_system, offered = Machines.of(scenario.node_autoscaler), machines(scenario, pool)
    chosen = of_system.open_labels(scenario, pool)
    naming = (HOSTNAME, NODE_NAME) if scenario.has(Feature.PODS) else ()
    open_labels = {**chosen, **dict.fromkeys(naming, ())}
    places = [_Place(as_launched(scenario, each).resources, each.labels, open_labels, pool.taints) for each in offered]
    for node in pool.nodes:
        machine = of_system.of_node(scenario, pool, node, offered)
        labels = {**machine.labels, **dict.fromkeys(naming, node.name), **node.labels}
        zone = {ZONE: chosen[ZONE]} if ZONE in chosen and ZONE not in labels else {}
        places.append(_Place(machine.resources, labels, zone, pool.taints + node.taints))
    return places


def size_notes(scenario: Scenario) -> Iterator[Problem]:
    if not (scenario.pools or scenario.has(Feature.NODES_ARE_PODS)):
        return
    offered = {pool.name: _places(scenario, pool) for pool in scenario.pools}
    needs: dict[_Need, list[Job]] = {}
    has_pods = scenario.has(Feature.PODS)
    for job in scenario.as_admitted(scenario.jobs_with_children()):
        needs.setdefault(_Need(tuple(job.resources.items()), NodeFilter.of(job, is_pod=has_pods)), []).append(job)
    occupied = {name for job in scenario.jobs for name in job.running_on}
    for pool in (pool for pool in scenario.pools if occupied.isdisjoint(node.name for node in pool.nodes)):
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


def _unusable(scenario: Scenario, pool: Pool, offered: list[_Place], needs: list[_Need]) -> str | None:
    requests = [action for action in scenario.actions if isinstance(action, RequestResources)]
    demand = needs + [_Need(tuple(each.resources.items())) for action in requests for each in action.bundles]
    if not needs or any(need.runs_on(offered) for need in demand):
        if pool.initial_nodes or not demand:
            return None
        asked = (dict(need.resources) for need in demand)
        why = Notes.of(scenario.node_autoscaler).why_never_launched(
            scenario, as_launched(scenario, machines(scenario, pool)[0]), asked
        )
        return why and f"{why}."
    fitting = [need for need in needs if any(map(need.fits, offered))]
    if not fitting:
        why = f"every job's {scenario.placement.ask_noun}s need more than one node offers"
    elif any(any(map(need.suits, offered)) for need in fitting):
        why = f"no job that fits it tolerates its taints ({', '.join(pool.taints)})"
    else:
        why = "every job that fits it selects labels that it lacks"
    return f"{why}. Its nodes still cost money." if pool.initial_nodes else f"{why}."


def _jobs_that_fit_nowhere(
    scenario: Scenario, offered: Mapping[str, list[_Place]], needs: Mapping[_Need, list[Job]]
) -> Iterator[Problem]:
    places = [place for each in offered.values() for place in each]
    places += [_Place(head.resources, head.labels, {}) for head in [head_machine(scenario)] if head]
    waiting = {need: [job for job in jobs if _needs_a_node(job)] for need, jobs in needs.items()}
    stuck = [(need, job) for need, jobs in waiting.items() if jobs and not need.runs_on(places) for job in jobs]
    if stuck:
        (need, job), noun = stuck[0], scenario.placement.ask_noun
        name, nested, _ = job.name.partition(" [nested]")
        field, why = "children" if nested else "resources", "no pool has nodes whose size, labels and taints suit them."
        taints = dict.fromkeys(taint for place in places if need.suits(place) for taint in place.taints)
        if unmatched := node_labels(scenario).unmatched_by(need.filter):
            field = "label_selector" if unmatched[0].key in job.label_selector else "node_affinity"
            why = unmatched[0].in_words("no node or pool")
        elif near := near_tolerations(scenario, job.tolerations, untolerated(job.tolerations, taints)):
            field, why = "tolerations", f"{why} {near[0].in_words(noun)}."
        more = f" No node suits {counted(len(stuck) - 1, 'more job')} either." if stuck[1:] else ""
        yield Problem(f"jobs[{name}].{field}", f"These {noun}s stay pending for ever, because {why}{more}")


def _needs_a_node(job: Job) -> bool:
    """A DaemonSet that selects no node has no pods, and pods that are already on a node stay there."""
    return job.controller != "DaemonSet" and not job.node_name and not 0 < job.count <= sum(job.running_on.values())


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
