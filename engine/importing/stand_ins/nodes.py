"""Stand-in nodes, sized by the jobs that must fit on them and by the queues' limits."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping

from ...formats import Data, Found
from ...formats.found import STAND_IN_RUNTIME
from ...formats.importers import NodeKind, StandIns
from ...kubernetes.manifests.placement import POD_RULES
from ...notation.label_selectors import Expression
from ...notation.limits import MAX_NODES
from ...notation.phrases import counted
from ...notation.quantities import describe_resources
from ...registry import Feature
from ...scenario.imported.stand_ins import STAND_IN
from ...scenario.model.node_filters import NodeFilter
from ...scenario.model.pods import HOSTNAME, NODE_NAME, ZONE
from ...scenario.model.pool_machines import PODS
from ...scenario.model.scenario import USUAL_RESOURCES, Scenario
from ...scenario.model.workload import Job
from .fitting import DISK, USUAL_POD_SLOTS
from .queue_limits import fitting_cluster, guaranteed_in_all, leaves, round_up

_USUAL_NODE: dict[str, float] = {"cpu": 16, "memory": 64 * 2**30}
_USUAL_DISK = {DISK: 100 * 2**30}
_USUAL_DEVICES = 8
_USUAL_COUNT = 4
_MOST_NODES_FOR_QUEUES, _MOST_NODES_FOR_JOBS = 48, 1000
_MOST_POOLS, _MOST_KINDS = 12, 64
_ZONES = ("zone-a", "zone-b", "zone-c")
_SPARE = 1.5
"""Work never packs perfectly."""


def add_nodes(scenario: Scenario, found: Found) -> None:
    daemons = [job for job in scenario.jobs if job.controller == "DaemonSet"]
    groups = list(_groups(scenario))
    rules = (each for job in scenario.jobs for field in POD_RULES for each in getattr(job, field))
    topology_keys = dict.fromkeys(each.topology_key for each in rules if each.topology_key != HOSTNAME)
    has_names, taken = scenario.has(Feature.PODS) and found.keeps_node_names, set[str]()
    for wanted, jobs, kind in groups or [({}, [], None)]:
        if kind and kind.quota:
            size, count = _for_jobs(jobs, _room_for_quota(kind.quota, jobs)) if jobs else _for_quota(kind.quota)
        elif jobs:
            size, count = _for_jobs(jobs, _room_for_queues(scenario, found) if len(groups) == 1 else {})
        else:
            size, count = _for_queues(scenario, found)
        labels = {key: STAND_IN for key in topology_keys if key != ZONE} | wanted
        named = [labels.pop(key) for key in (NODE_NAME, HOSTNAME) if has_names and key in labels][:1]
        names = [name for name in named if name not in taken]
        taken.update(names)
        zones = _ZONES if has_names and ZONE in topology_keys and ZONE not in labels else ()
        for daemon in (each for each in daemons if NodeFilter.of(each).selects(labels)):
            size = size | {name: size.get(name, 0) + amount for name, amount in daemon.resources.items() if amount}
        if scenario.has(Feature.HEAD_NODE):
            size = {name: math.ceil(amount) for name, amount in size.items()}
        count = 1 if named else max(count, len(zones), min(_nodes_to_keep_apart(jobs), _MOST_NODES_FOR_JOBS))
        count += -count % len(zones) if zones else 0
        name = f"{STAND_IN}-{len(found.pools) + 1}" if len(groups) > 1 else STAND_IN
        if kind and kind.name and f"{STAND_IN}-{kind.name}" not in found.pools:
            name = f"{STAND_IN}-{kind.name}"
        pool: Data = {"name": name, "resources": size, "taints": kind and kind.taints}
        pool |= {"max": count} if scenario.autoscaler.scales else {"initial": count}
        name = found.add_pool(
            None, pool | {"labels": labels, "zones": zones, "nodes": [{"name": each} for each in names]}
        )
        found.stand_ins.append(f"pools[{name}]")
        nodes = f"{'up to ' if 'max' in pool else ''}{counted(count, 'stand-in node')}"
        found.report.assumed(f"The files give no nodes, so pool {name} has {nodes} of {describe_resources(size)}.")


def _groups(scenario: Scenario) -> Iterator[tuple[dict[str, str], list[Job], NodeKind | None]]:
    """For each pool: its labels, the jobs that it is for, and the quota that it stands for, if any."""
    jobs = [job for job in scenario.jobs if job.controller != "DaemonSet"]
    kinds, served = StandIns.of(scenario.admission.policy).node_kinds(scenario)[:_MOST_KINDS], set[str]()
    jobs_of: list[list[Job]] = [[] for _ in kinds]
    for job in jobs:
        for index in _best_kinds(job, kinds):
            jobs_of[index].append(job)
    for kind, own in zip(kinds, jobs_of, strict=True):
        served.update(kind.queues)
        pools: dict[frozenset[tuple[str, str]], list[Job]] = {}
        for wanted, members in _by_kind_of_node(own).items() or [((), [])]:
            pools.setdefault(frozenset((dict(wanted) | kind.labels).items()), []).extend(members)
        yield from ((dict(sorted(labels)), members, kind) for labels, members in pools.items())
    others = _by_kind_of_node([job for job in jobs if job.queue not in served])
    yield from ((dict(wanted), members, None) for wanted, members in others.items())


def _best_kinds(job: Job, kinds: list[NodeKind]) -> list[int]:
    """Those with quota of most of its resources, so that a job's GPUs do not end up on the nodes of a CPU flavor."""
    covered = {
        index: sum(name in kind.quota for name, amount in job.resources.items() if amount)
        for index, kind in enumerate(kinds)
        if job.queue in kind.queues and _may_select(job, kind.labels)
    }
    most = max(covered.values(), default=0)
    return [index for index, count in covered.items() if count == most]


def _may_select(job: Job, labels: Mapping[str, str]) -> bool:
    return all(test.allows(labels[test.key]) for test in NodeFilter.of(job).selector if test.key in labels)


def _room_for_quota(quota: dict[str, float], jobs: list[Job]) -> dict[str, float]:
    """Enough that the quota, and not the nodes, is what work waits for. That takes what has no quota too.

    A vast quota is how people write "no limit", so it gets only the room that the jobs can use, if that is known.
    """
    most = math.inf if any(job.repeat for job in jobs) else _MOST_NODES_FOR_QUEUES
    room = Counter({name: amount for name, amount in quota.items() if _usual_nodes(name, amount) <= most})
    peak = _peak(jobs, lambda job: job.resources)
    for job in jobs:
        asked = {name: amount for name, amount in job.resources.items() if amount}
        pods = min((quota[name] / amount for name, amount in asked.items() if name in quota), default=math.inf)
        room |= Counter({name: min(pods * amount, peak[name]) for name, amount in asked.items()})
    return {name: _SPARE * amount for name, amount in room.items()}


def _usual_nodes(resource: str, amount: float) -> float:
    return amount / _USUAL_NODE.get(resource, _USUAL_DEVICES)


def _by_kind_of_node(jobs: list[Job]) -> dict[tuple[tuple[str, str], ...], list[Job]]:
    """Jobs that select labels get nodes that have them. Past a few kinds, the rest share a pool."""
    groups: dict[tuple[tuple[str, str], ...], list[Job]] = defaultdict(list)
    for job in jobs:
        wants = NodeFilter.of(job)
        tests = [*wants.selector, *next(iter(wants.terms), ())]
        values = {key: _value_for([each for each in tests if each.key == key]) for key, _, _ in tests}
        values |= {NODE_NAME: job.node_name} if job.node_name else {}
        labels = tuple(sorted((key, value) for key, value in values.items() if key and value is not None))
        groups[labels if labels in groups or len(groups) < _MOST_POOLS else ()].append(job)
    return groups


def _value_for(tests: list[Expression]) -> str | None:
    """A value of their one label that meets them all. `None` if a node had better lack the label."""
    numbers = (str(int(each.values[0]) + step) for each in tests if each.operator in ("Gt", "Lt") for step in (1, -1))
    choices = [None, *(value for each in tests for value in each.values), *numbers, "true"]
    return next((value for value in choices if all(each.allows(value) for each in tests)), None)


def _nodes_to_keep_apart(jobs: list[Job]) -> int:
    """Host ports and anti-affinity can allow only one pod on a node."""
    by_port = Counter[str]()
    for job in jobs:
        by_port.update(dict.fromkeys(job.host_ports, job.count))
    alone = (job.count for job in jobs if any(each.weight is None for each in job.pod_anti_affinity))
    return max([*by_port.values(), *alone], default=0)


def _room_for_queues(scenario: Scenario, found: Found) -> dict[str, float]:
    """Where there are guarantees, they and not the jobs say how large the cluster is."""
    guaranteed = guaranteed_in_all(scenario)
    return found.capacity or {name: size for name, size in fitting_cluster(scenario).items() if name in guaranteed}


def _for_queues(scenario: Scenario, found: Found) -> tuple[dict[str, float], int]:
    total = found.capacity or fitting_cluster(scenario)
    needed = max(
        (_usual_nodes(name, amount) for name, amount in total.items() if name != PODS),
        default=_USUAL_COUNT,
    )
    count = 1 if found.capacity and needed <= 1 else min(max(math.ceil(needed), 2), _MOST_NODES_FOR_QUEUES)
    exact = bool(found.capacity)
    size = {name: amount if exact and count == 1 else round_up(amount / count, name) for name, amount in total.items()}
    if any(PODS in limit for leaf in leaves(scenario) for limit in (leaf.guaranteed, leaf.ceiling)):
        size.setdefault(PODS, USUAL_POD_SLOTS)
    return _USUAL_NODE | size, count


def _for_quota(quota: dict[str, float]) -> tuple[dict[str, float], int]:
    """A node has the usual amounts times a power of two, so that stand-in work fills it."""
    nodes = {name: _usual_nodes(name, amount) for name, amount in quota.items()}
    needed = max((nodes[name] for name in USUAL_RESOURCES if name in nodes), default=_USUAL_COUNT)
    count = min(math.ceil(needed), _MOST_NODES_FOR_QUEUES)
    doublings = {name: max(math.ceil(math.log2(each / count)), 0) for name, each in nodes.items()}
    return _USUAL_NODE | {
        name: _USUAL_NODE.get(name, _USUAL_DEVICES) * 2**each for name, each in doublings.items()
    }, count


def _for_jobs(jobs: list[Job], room: dict[str, float]) -> tuple[dict[str, float], int]:
    largest: Counter[str] = Counter()
    for job in jobs:
        largest |= Counter(job.resources)
    total = _peak(jobs, lambda job: job.resources) | room
    usual = {
        name: min((_USUAL_NODE | _USUAL_DISK).get(name, _USUAL_DEVICES), amount / 2) for name, amount in total.items()
    }
    usual |= {PODS: USUAL_POD_SLOTS} if PODS in total else {}
    size = {name: round_up(max(largest[name], usual[name], total[name] / _MOST_NODES_FOR_JOBS), name) for name in total}

    def share_of_a_node(job: Job) -> float:
        fitting = (round(size[name] / amount, 6) // 1 for name, amount in job.resources.items() if amount)
        return 1 / max(min(fitting, default=math.inf), 1)

    if room:
        wanted = max(total[name] / size[name] for name in room)
    else:
        wanted = _SPARE * _peak(jobs, lambda job: {"nodes": share_of_a_node(job)}).get("nodes", 0)
    count = max(math.ceil(round(wanted, 6)), _nodes_for_all_to_start(jobs, share_of_a_node), 1)
    return _USUAL_NODE | size, min(count, MAX_NODES // (_MOST_POOLS + 1))


def _nodes_for_all_to_start(jobs: list[Job], share_of_a_node: Callable[[Job], float]) -> int:
    """Enough for those that never end, and beside them for the largest gang or ask."""
    endless, applications = 0.0, Counter[str]()
    for job in jobs:
        if job.runtime == "forever":
            endless += job.count * share_of_a_node(job)
        else:
            together = job.count if job.stops_as_a_whole else max(job.placeholders, 1) if job.gang else 1
            applications[job.application or job.name] += math.ceil(round(together * share_of_a_node(job), 6))
    return math.ceil(round(endless, 6)) + max(applications.values(), default=0)


def _peak(jobs: list[Job], needs: Callable[[Job], Mapping[str, float]]) -> dict[str, float]:
    """The most of each need that would be met at once if nothing had to wait."""
    changes: list[tuple[float, int, Job]] = []
    for job in jobs:
        changes.append((job.at, 1, job))
        if job.runtime != "forever" and not job.repeat:
            runtime = job.runtime if isinstance(job.runtime, float) else STAND_IN_RUNTIME
            changes.append((job.at + max(runtime, 0.001), -1, job))
    used: dict[str, float] = defaultdict(float)
    peak: dict[str, float] = defaultdict(float)
    for _, sign, job in sorted(changes, key=lambda change: change[:2]):
        for name, amount in needs(job).items():
            used[name] += sign * max(job.count, 1) * amount
            peak[name] = max(peak[name], used[name])
    return {name: amount for name, amount in peak.items() if amount}
