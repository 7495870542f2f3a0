"""Stand-in work: enough to make pools grow and shrink, and to make queues compete."""

import math
from collections import Counter

from ...formats import Data, Found, Importer
from ...formats.importers import StandIns
from ...formats.resource_names import schedulable
from ...notation.phrases import counted
from ...registry import Feature, parts
from ...scenario.checks.largest_size import most_workers
from ...scenario.imported.stand_ins import STAND_IN
from ...scenario.model.cluster import Pool
from ...scenario.model.pool_machines import PODS, Machine, Machines, head_machine, machines
from ...scenario.model.queues import DEFAULT_QUEUE
from ...scenario.model.scenario import Scenario
from .queue_limits import Leaf, leaves, round_down

_ASKS_ON_A_NODE = 4
_MOST_ASKS = 400
"""For one queue or pool, so that the run answers at once."""
_MOST_ASKS_IN_ALL = 4000
_MOST_JOBS = 60
_NEAR_LIMIT, _GROWTH = 40, 10
"""A pool is pushed to its limit if that is at most so many nodes away; otherwise it grows by so many."""
_SUBMISSIONS = 5
_OVERLOAD = 1.25
_TAKING_TURNS = "One queue takes all it can, and then the others want their share"


def add_workload(scenario: Scenario, found: Found) -> None:
    queues = leaves(scenario)
    if jobs := StandIns.of(scenario.admission.policy).work(scenario):
        story = _TAKING_TURNS if any(job["at"] for job in jobs) else "Each queue asks for more than it can get"
    elif len(queues) > 1:
        jobs, story = _for_queues(scenario, queues), _TAKING_TURNS
    elif any(leaf.guaranteed or leaf.ceiling or leaf.max_applications for leaf in queues):
        jobs, story = _for_queues(scenario, queues), "The queue asks for more than it can get"
    else:
        queue = queues[0].path if queues else DEFAULT_QUEUE
        jobs, story = for_pools(scenario, queue), "Each pool gets two bursts of work, with a lull between them"
        if scenario.has(Feature.QUOTAS):
            found.queue_tree.create(queue)
            Importer.of(scenario.placement).list_new_queues(found)
    for job in jobs[:_MOST_JOBS]:
        found.stand_ins.append(f"jobs[{found.add_job(None, job)}]")
    made_up = counted(len(jobs[:_MOST_JOBS]), "stand-in job")
    found.report.assumed(f"The files give no work, so the workload is {made_up}. {story}.")
    if left_out := len(jobs[_MOST_JOBS:]):
        found.report.assumed(f"{left_out:,} further queues or pools get no stand-in work.")


def _typical_machine(scenario: Scenario, pool: Pool) -> Machine:
    """A middling one of those that the pool may buy. It has GPUs only if they all have, or the pool limits GPUs."""
    offered, limits = machines(scenario, pool), Machines.of(scenario.node_autoscaler).capacity_limits(pool)
    plain = [each for each in offered if bool(each.resources.get("gpu")) == bool(limits.get("gpu"))] or offered
    within = [each for each in plain if all(each.size.get(name, 0) <= most for name, most in limits.items())] or plain
    return within[(len(within) - 1) // 2]


def nodes_to_fill(scenario: Scenario, pool: Pool, machine: Machine) -> int:
    """How many nodes the work should be able to fill."""
    settings, start = scenario.autoscaler, max(pool.initial_nodes, pool.min)
    if not settings.scales:
        return start
    within_limits = Machines.of(scenario.node_autoscaler).nodes_within_limits(scenario, pool, machine)
    bounds = [pool.max, most_workers(scenario), within_limits]
    limit = min(bound for bound in bounds if bound is not None)
    return int(limit if limit <= start + _NEAR_LIMIT else start + _GROWTH)


def for_pools(scenario: Scenario, queue: str) -> list[Data]:
    targets = [(pool, _typical_machine(scenario, pool)) for pool in scenario.pools]
    most = max(min(_MOST_ASKS, _MOST_ASKS_IN_ALL // 2 // max(len(targets), 1)), 1)
    autoscaler = StandIns.of(scenario.node_autoscaler)
    lull = min(max((autoscaler.seconds_until_removal(scenario, pool) for pool in scenario.pools), default=0), 86_400)
    timing = {
        "queue": queue,
        "at": 60,
        "runtime": {"distribution": "uniform", "min": 300, "max": 900},
        "repeat": {"every": math.ceil((2400 + lull) / 600) * 600, "times": 2},
    }
    jobs = []
    for pool, machine in targets:
        nodes = nodes_to_fill(scenario, pool, machine)
        resources, on_a_node = _share_of(machine, 1 if nodes * _ASKS_ON_A_NODE > most else _ASKS_ON_A_NODE, scenario)
        job = {"name": f"{STAND_IN}-{pool.name}", "resources": resources, "tolerations": ["*"] if pool.taints else []}
        if (pool.taints or resources.get("gpu")) and len(targets) > 1:
            job["label_selector"] = autoscaler.pool_selector(pool)
        if nodes and resources:
            jobs.append(job | timing | {"count": min(math.ceil(nodes * on_a_node * _OVERLOAD), most)})
    if not jobs and (head := head_machine(scenario)) and head.resources.get("cpu"):
        resources, on_a_node = _share_of(head, _ASKS_ON_A_NODE, scenario)
        jobs.append({"name": f"{STAND_IN}-head", "resources": resources, "count": 2 * on_a_node} | timing)
    return jobs or [{"name": STAND_IN, "count": _ASKS_ON_A_NODE} | timing]


def _share_of(machine: Machine, shares: int, scenario: Scenario) -> tuple[dict[str, float], int]:
    """An ask of which about so many fit on the machine, and how many do. Devices are not split."""
    size = {name: amount for name, amount in schedulable(machine.resources).items() if name != PODS}
    size = {name: amount for name, amount in size.items() if not any(each.is_marker(name) for each in parts(StandIns))}
    if scenario.has(Feature.HEAD_NODE) and len(size) > 1:
        size.pop("memory", None)  # Tasks seldom declare it.
    whole = [amount for name, amount in size.items() if name == "gpu" or (name == "cpu" and amount >= 1)]
    shares = max(min([shares, *map(int, whole)]), 1)
    ask = {name: round_down(amount / shares, name) for name, amount in size.items()}
    return ask, min((int(round(size[name] / amount, 6)) for name, amount in ask.items()), default=1)


def _for_queues(scenario: Scenario, queues: list[Leaf]) -> list[Data]:
    """All ask for the same, where their limits allow it: preemption is easiest to follow between equal asks."""
    named = list(dict.fromkeys(name for leaf in queues for name in schedulable(leaf.guaranteed | leaf.ceiling)))
    machine, cluster = _cluster(scenario, named)
    names = [name for name in named if machine.get(name) and name != PODS]
    most = max(min(_MOST_ASKS, _MOST_ASKS_IN_ALL // min(len(queues), _MOST_JOBS)), _SUBMISSIONS)
    ask = {name: _common_ask(name, queues, machine[name], cluster[name], most) for name in names}
    if "cpu" not in ask and machine.get("cpu"):
        on_a_node = max((machine[name] / amount for name, amount in ask.items()), default=_ASKS_ON_A_NODE)
        ask["cpu"] = round_down(machine["cpu"] / on_a_node, "cpu")
    if PODS in named:
        ask[PODS], cluster[PODS] = 1, cluster.get(PODS) or math.inf

    def fitting(room: dict[str, float], size: dict[str, float]) -> float:
        return min((room[name] / amount for name, amount in size.items() if name in room), default=math.inf)

    whole = fitting(cluster, ask)

    def beyond_guarantee(leaf: Leaf) -> float:
        promised = fitting(leaf.guaranteed, ask) if leaf.guaranteed else 0
        return min(fitting(leaf.ceiling, ask), whole) - min(promised, whole)

    first = max(queues, key=beyond_guarantee)
    ordered = [first, *(leaf for leaf in queues if leaf is not first)]
    jobs: list[Data] = []
    for position, leaf in enumerate(ordered):
        size = {name: min(amount, leaf.ceiling.get(name, amount)) for name, amount in ask.items()}
        size = {name: amount for name, amount in size.items() if amount}
        promised = fitting(schedulable(leaf.guaranteed), size)
        share = whole if leaf is first else promised if promised < math.inf else whole / len(queues)
        asks = min(_OVERLOAD * min(share, fitting(leaf.ceiling, size), whole), most)
        times = _SUBMISSIONS if not leaf.max_applications or leaf.max_applications > 20 else leaf.max_applications + 2
        job: Data = {"name": f"{STAND_IN}-{leaf.path.removeprefix('root.')}", "queue": leaf.path, "resources": size}
        job |= {"at": position and 300 + 60 * ((position - 1) % 10), "count": max(math.ceil(asks / times), 1)}
        job |= {"runtime": 1800 if leaf is first else 900, "repeat": {"every": 30, "times": times}}
        jobs.append(job | {"tolerations": ["*"] if any(pool.taints for pool in scenario.pools) else []})
    return jobs


def _cluster(scenario: Scenario, named: list[str]) -> tuple[dict[str, float], dict[str, float]]:
    """The node that has most of the resources that queues name, and the room on all nodes that have those too."""
    offered = [(pool, _typical_machine(scenario, pool)) for pool in scenario.pools]
    counts = [(dict(machine.resources), max(nodes_to_fill(scenario, pool, machine), 1)) for pool, machine in offered]
    counts = counts or [(dict(head.resources), 1) for head in [head_machine(scenario)] if head]
    best = max(counts, key=lambda each: (sum(bool(each[0].get(name)) for name in named), each[1]))[0]
    room: Counter[str] = Counter()
    for size, count in counts:
        if all(size.get(name) for name in named if best.get(name)):
            room.update({name: amount * count for name, amount in size.items()})
    return best, dict(room)


def _common_ask(name: str, queues: list[Leaf], on_a_node: float, in_all: float, most: int) -> float:
    limits = [amount for leaf in queues for limit in (leaf.guaranteed, leaf.ceiling) if (amount := limit.get(name))]
    fine = min(on_a_node, *limits) / _ASKS_ON_A_NODE
    least = 0 if name in ("cpu", "memory") else 1
    return round_down(min(max(fine, least, _OVERLOAD * in_all / most), on_a_node), name)
