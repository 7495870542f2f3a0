"""What must hold after every event. It recounts everything each time, so it is for tests, not for long runs."""

from collections import Counter

from ..scenario.model.queues import lineage
from .events import AskEnded, AskPlaced, AsksSubmitted, Event
from .ledger import Ledger
from .policies import Placement
from .state import Ask, Cluster, NodeState
from .vectors import Vector, fits, minus, plus


class BrokenInvariant(AssertionError):
    pass


def _require(holds: bool, what: str) -> None:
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
        self._logged: dict[int, str | None] = {}
        """Where the log says that each live ask is; None is pending."""

    def __call__(self, event: Event) -> None:
        _require(event.time >= self._time, f"time ran backwards at {event}")
        self._time = event.time
        self._follow(event)
        self._ledger.apply(event)
        self._check_asks()
        self._check_nodes()
        self._check_queues()
        self._check_ranks()

    def _follow(self, event: Event) -> None:
        if isinstance(event, AsksSubmitted):
            _require(event.asks.start == self._submitted, f"an ask's id was skipped or used twice at {event}")
            self._submitted = event.asks.stop
            self._logged.update(dict.fromkeys(event.asks))
        elif isinstance(event, AskPlaced):
            _require(self._logged.get(event.ask, "ended") is None, f"an ask that was not pending was placed: {event}")
            ready = any(node.name == event.node and node.state is NodeState.READY for node in self._cluster.nodes())
            _require(ready, f"an ask was placed on a node that takes no work: {event}")
            self._logged[event.ask] = event.node
        elif isinstance(event, AskEnded):
            _require(self._logged.pop(event.ask, "ended") == event.node, f"an ask ended twice or elsewhere: {event}")

    def _check_asks(self) -> None:
        jobs = self._cluster.jobs
        live = {ask.id: ask.node.name if ask.node else None for job in jobs.values() for ask in job.asks}
        _require(live == self._logged, "the live asks differ from those that the log has")
        on_nodes = sorted((ask.id, node.name) for node in self._cluster.nodes() for ask in node.asks)
        _require(on_nodes == sorted((ask, node) for ask, node in live.items() if node), "an ask is lost or doubled")
        for name, job in jobs.items():
            placed = Counter(ask.node is not None for ask in job.asks if not ask.placeholder)
            tally = self._ledger.jobs[name]
            _require((tally.running, tally.pending) == (placed[True], placed[False]), f"{name} is miscounted")

    def _check_ranks(self) -> None:
        live = [ask for job in self._cluster.jobs.values() for ask in job.asks if not ask.placeholder]
        ranks = [ask for ask in live if ask.job.spec.stops_as_a_whole]
        working = {ask.application for ask in ranks if ask.working_since is not None}
        _require(all(ask.node for ask in ranks if ask.application in working), "a rank works while another is pending")
        _require(not any(ask.application.stopped for ask in live if not ask.parent), "an ask outlived its application")

    def _check_nodes(self) -> None:
        for node in self._cluster.nodes():
            used = booked = self._cluster.space.zero
            for ask in node.asks:
                _require(ask.shape.allows[node.kind], f"{node.name} holds an ask that it does not suit")
                used = plus(used, ask.shape.amounts)
                booked = plus(booked, self._bound_by_capacity(ask))
            _require(fits(booked, node.pool.capacity), f"{node.name} is over its capacity")
            _require(node.free == minus(node.pool.capacity, used), f"{node.name} misstates its free room")

    def _bound_by_capacity(self, ask: Ask) -> Vector:
        """A parent takes its CPUs back even if that overbooks its node."""
        amounts = ask.shape.amounts
        return amounts if ask.children is None else self._cluster.space.without(amounts, "cpu")

    def _check_queues(self) -> None:
        zero = self._cluster.space.zero
        held: dict[str, Vector] = {}
        for node in self._cluster.nodes():
            for ask in node.asks:
                for path in lineage(ask.application.queue):
                    held[path] = plus(held.get(path, zero), ask.shape.amounts)
        for path, counted in self._placement.queue_use().items():
            real = minus(counted, self._ledger.phantom.get(path, zero))
            _require(real == held.get(path, zero), f"the use of {path} is not the sum of its asks")
