"""What must hold after every event. It recounts everything each time, so it is for tests, not for long runs."""

from collections import Counter

from ..notation.quantities import units
from ..registry import Feature
from ..scenario.model.pool_machines import PODS
from ..scenario.model.queues import lineage
from .causes import AlreadyRunning
from .cluster import Cluster
from .events import AskEnded, AskPlaced, AsksSubmitted, Event
from .ledger import Ledger
from .policies import Placement
from .state import Ask, Node, NodeState
from .vectors import Vector, fits, minus, plus


class BrokenInvariant(AssertionError):
    pass


def require(holds: bool, what: str) -> None:
    if not holds:
        raise BrokenInvariant(what)


class InvariantChecker:
    """An observer that compares three records: the cluster's state, the log and the scheduler's counters."""

    def __init__(self, cluster: Cluster, placement: Placement) -> None:
        self._cluster = cluster
        self._placement = placement
        self._ledger = Ledger(cluster.scenario)
        self._time = 0
        self._submitted = 0
        self._adopted_on: set[Node] = set()
        self._logged: dict[int, str | None] = {}
        """Where the log says that each live ask is; None is pending."""

    def __call__(self, event: Event) -> None:
        require(event.time >= self._time, f"time ran backwards at {event}")
        self._time = event.time
        self._follow(event)
        self._ledger.apply(event)
        self._check_asks()
        self._check_nodes()
        self._check_queues()
        self._check_ranks()
        self._check_quotas()

    def _follow(self, event: Event) -> None:
        if isinstance(event, AsksSubmitted):
            require(event.asks.start == self._submitted, f"an ask's id was skipped or used twice at {event}")
            self._submitted = event.asks.stop
            self._logged.update(dict.fromkeys(event.asks))
        elif isinstance(event, AskPlaced):
            require(self._logged.get(event.ask, "ended") is None, f"an ask that was not pending was placed: {event}")
            self._check_placement(event)
            self._logged[event.ask] = event.node
        elif isinstance(event, AskEnded):
            require(self._logged.pop(event.ask, "ended") == event.node, f"an ask ended twice or elsewhere: {event}")

    def _check_placement(self, event: AskPlaced) -> None:
        node = self._cluster.nodes_by_name[event.node]
        ask = next(ask for ask in node.asks if ask.id == event.ask)
        states = (NodeState.READY, NodeState.DRAINING) if ask.bypassed_scheduler else (NodeState.READY,)
        require(node.state in states, f"an ask was placed on a node that takes no work: {event}")
        require(ask.tied_to in (None, node), f"a DaemonSet's pod was placed on another node than its own: {event}")
        if isinstance(event.cause, AlreadyRunning):
            self._adopted_on.add(node)
        elif node in self._adopted_on:
            require(all(node.free[at] >= 0 for at in ask.shape.named), f"{node.name} is over its capacity")

    def _check_quotas(self) -> None:
        """Only pods that were already running can take a namespace past its quota."""
        scenario = self._cluster.scenario
        for quota in scenario.resource_quotas if scenario.has(Feature.PODS) else ():
            jobs = [job for job in self._cluster.jobs.values() if job.spec.namespace == quota.namespace]
            pods = [{**ask.job.spec.resources, PODS: 1} for job in jobs for ask in job.asks if not ask.placeholder]
            is_within = all(
                sum(units(pod.get(name, 0)) for pod in pods) <= units(most) for name, most in quota.hard.items()
            )
            require(is_within or any(job.spec.running_on for job in jobs), f"{quota.namespace} is over its quota")

    def _check_asks(self) -> None:
        jobs = self._cluster.jobs
        live = {ask.id: ask.node.name if ask.node else None for job in jobs.values() for ask in job.asks}
        live |= {ask.id: None for job in jobs.values() for ask in job.uncreated}
        require(live == self._logged, "the live asks differ from those that the log has")
        on_nodes = sorted((ask.id, node.name) for node in self._cluster.nodes() for ask in node.asks)
        require(on_nodes == sorted((ask, node) for ask, node in live.items() if node), "an ask is lost or doubled")
        for name, job in jobs.items():
            if job.listed is not job:
                continue
            asks = (ask for each in job.with_variants() for ask in (*each.asks, *each.uncreated) if not ask.placeholder)
            placed = Counter(ask.node is not None and not job.is_stuck for ask in asks)
            tally = self._ledger.jobs[name]
            require(tally.held <= {ask.id for ask in job.uncreated}, f"a pod of {name} exists although it is held")
            require((tally.running, tally.pending) == (placed[True], placed[False]), f"{name} is miscounted")

    def _check_ranks(self) -> None:
        live = [ask for job in self._cluster.jobs.values() for ask in job.asks if not ask.placeholder]
        ranks = [ask for ask in live if ask.job.spec.stops_as_a_whole]
        working = {ask.application for ask in ranks if ask.working_since is not None}
        require(all(ask.node for ask in ranks if ask.application in working), "a rank works while another is pending")
        require(not any(ask.application.stopped for ask in live if not ask.parent), "an ask outlived its application")

    def _check_nodes(self) -> None:
        for node in self._cluster.nodes():
            used = booked = self._cluster.space.zero
            for ask in node.asks:
                if not ask.bypassed_scheduler:
                    require(ask.shape.allows[node.kind], f"{node.name} holds an ask that it does not suit")
                used = plus(used, ask.shape.amounts)
                booked = plus(booked, self._bound_by_capacity(ask))
            if node not in self._adopted_on:
                require(fits(booked, node.pool.capacity), f"{node.name} is over its capacity")
            require(node.free == minus(node.pool.capacity, used), f"{node.name} misstates its free room")
            require(node.daemons == sum(ask.job.is_daemon for ask in node.asks), f"{node.name} miscounts its daemons")

    def _bound_by_capacity(self, ask: Ask) -> Vector:
        """A parent takes its CPUs back even if that overbooks its node."""
        amounts = ask.shape.amounts
        return amounts if ask.children is None and ask.job.holds_cpus else self._cluster.space.without(amounts, "cpu")

    def _check_queues(self) -> None:
        zero = self._cluster.space.zero
        held: dict[str, Vector] = {}
        for node in self._cluster.nodes():
            for ask in node.asks:
                for path in lineage(ask.application.queue):
                    held[path] = plus(held.get(path, zero), ask.shape.amounts)
        for path, counted in self._placement.queue_use().items():
            real = minus(counted, self._ledger.phantom.get(path, zero))
            require(real == held.get(path, zero), f"the use of {path} is not the sum of its asks")
