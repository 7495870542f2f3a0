"""Stand-in nodes for Kueue's flavors, and stand-in work that borrows quota and has it reclaimed."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice, product

from ....formats import Data
from ....formats.importers import NodeKind, StandIns
from ....formats.resource_names import schedulable
from ....scenario.imported.stand_ins import STAND_IN
from ....scenario.model.pool_machines import PODS, machines
from ....scenario.model.queues import Queue, lineage
from ....scenario.model.scenario import Scenario
from ..queue_tree import cluster_queues, resource_groups, stated_quotas
from ..settings import KueueQueueSettings, KueueSettings, ResourceFlavor
from .routes import namespace_for

_MOST_COMBINATIONS = 12
_WORKLOADS, _MOST_WORKLOADS, _MOST_PODS = 4, 20, 100
"""How many workloads fill a queue's quota, and how many workloads and pods a queue gets at most."""
_OVERLOAD = 1.25


def _flavors(scenario: Scenario, queue: Queue) -> list[ResourceFlavor]:
    names = {each.quota.name for each in stated_quotas(queue)}
    return [each for each in KueueSettings.of(scenario.admission).flavors if each.name in names]


class KueueStandIns(StandIns):
    def node_kinds(self, scenario: Scenario) -> list[NodeKind]:
        """A pod gets a flavor from each resource group, so it needs a node with the labels of them all."""
        totals: dict[str, Counter[str]] = {}
        for quota, _ in (each for queue in scenario.scheduler.queues for each in stated_quotas(queue)):
            totals.setdefault(quota.name, Counter()).update(schedulable(quota.nominal_quota))
        kinds: dict[object, tuple[list[ResourceFlavor], dict[str, ResourceFlavor], set[str]]] = {}
        for path, queue in cluster_queues(scenario).items():
            for flavors in _combinations(scenario, queue):
                key = frozenset(_labels(flavors).items()), frozenset(_taints(flavors))
                _, alike, paths = kinds.setdefault(key, (flavors, {}, set()))
                alike |= {each.name: each for each in flavors}
                paths.add(path)
        return [
            NodeKind(
                "-".join(each.name for each in flavors if each.node_labels or each.node_taints),
                _labels(flavors),
                _taints(flavors),
                {
                    name: amount
                    for name, amount in sum(map(totals.__getitem__, alike), Counter()).items()
                    if name != PODS
                },
                paths,
            )
            for flavors, alike, paths in kinds.values()
        ]

    def work(self, scenario: Scenario) -> list[Data]:
        """In each tree of cohorts, the queue that can borrow most comes first."""
        quotas, queues = scenario.quotas.of_tree(scenario.queue_tree()), cluster_queues(scenario)
        queues = {path: queue for path, queue in queues.items() if not KueueQueueSettings.of(queue).missing}
        sizes: Counter[str] = Counter()
        for machine in (each for pool in scenario.pools for each in machines(scenario, pool)):
            sizes |= Counter(machine.resources)
        resources = {path: _main_resource(quotas[path].limit, sizes) for path in queues}

        def amounts(path: str) -> tuple[float, float]:
            return quotas[path].assured.get(resources[path], 0), quotas[path].limit.get(resources[path], 0)

        first: dict[str, str] = {}
        for path in sorted(
            queues, key=lambda path: amounts(path)[0] / (amounts(path)[1] or math.inf) + (not amounts(path)[1])
        ):
            first.setdefault(lineage(path)[-2], path)
        jobs = []
        for position, (path, queue) in enumerate(queues.items()):
            (own, most), is_first = amounts(path), first[lineage(path)[-2]] == path
            job = _asks(
                resources[path], most if is_first else own or most / 2, own, sizes, quotas[path].limit.get(PODS)
            )
            job |= {
                "name": f"{STAND_IN}-{path.removeprefix('root.')}",
                "queue": path,
                "namespace": namespace_for(queue),
            }
            job |= {"at": 0 if is_first else 300 + 60 * (position % 10), "runtime": 1800 if is_first else 900}
            is_tainted = _taints(_flavors(scenario, queue)) or any(pool.taints for pool in scenario.pools)
            jobs.append(job | {"tolerations": ["*"] if is_tainted else []})
        return sorted(jobs, key=lambda job: bool(job["at"]))


def _combinations(scenario: Scenario, queue: Queue) -> Iterator[list[ResourceFlavor]]:
    known = {each.name: each for each in _flavors(scenario, queue)}
    groups = [
        [known.get(each.name) or ResourceFlavor(name=each.name) for each in group] for group in resource_groups(queue)
    ]
    seen: set[str] = set()
    for flavors in map(list, islice(product(*groups), _MOST_COMBINATIONS)):
        if flavors and all(each.node_labels.items() <= _labels(flavors).items() for each in flavors):
            seen.update(each.name for each in flavors if _taints([each]) == _taints(flavors))
            yield flavors
    # Pods that use one group alone need nodes too, where its flavor's labels clash or the others add taints.
    yield from ([each] for group in groups for each in group if each.name not in seen)


def _labels(flavors: list[ResourceFlavor]) -> dict[str, str]:
    return {key: value for each in flavors for key, value in each.node_labels.items()}


def _taints(flavors: list[ResourceFlavor]) -> list[str]:
    return list(dict.fromkeys(taint for each in flavors for taint in each.node_taints))


def _main_resource(limit: Mapping[str, float], sizes: Mapping[str, float]) -> str:
    """Work asks for one resource alone, which its queue is then sure to cover."""

    def rank(name: str) -> tuple[bool, ...]:
        return bool(limit[name]), name in sizes, name == "gpu", "/" in name, name == "cpu"

    return max((name for name in limit if name != PODS), key=rank, default="cpu")


def _asks(resource: str, wanted: float, own: float, sizes: Mapping[str, float], slots: float | None) -> Data:
    """Workloads that together ask for somewhat more than `wanted`."""
    ask: float = 2**30 if resource == "memory" else 1
    wanted = wanted or _WORKLOADS * ask
    ask = min(ask, wanted) if resource in ("cpu", "memory") else ask
    while wanted / ask > _MOST_PODS and 4 * ask <= sizes.get(resource, 0):
        ask *= 2
    pods = min(wanted / ask, _MOST_PODS, slots or math.inf)
    count = max(int(min(pods, own / ask or pods) / _WORKLOADS), math.ceil(_OVERLOAD * pods / _MOST_WORKLOADS))
    repeat = {"every": 30, "times": max(math.ceil(_OVERLOAD * pods / count), 2)}
    return {"resources": {resource: ask}, "count": count, "repeat": repeat}
