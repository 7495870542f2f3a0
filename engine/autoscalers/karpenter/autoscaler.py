"""One second of Karpenter: each of its controllers does what is due."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from ...simulation.decisions import Decision, Launch, Note, Remind, Terminate, Uncordon
from ...simulation.policies import Demand
from ...simulation.state import Cluster
from .consolidation import Consolidation
from .drains import Drains
from .lifetimes import Lifetimes
from .market import sold_out
from .nominations import Nominations
from .packing import Packer
from .pods import PodReader
from .provisioning import Provisioning
from .timing import earliest
from .view import View

_condition = attrgetter("name", "state", "changed_at")


class Karpenter:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._reader = PodReader(cluster)
        self._lifetimes = Lifetimes(cluster)
        self._drains = Drains()
        self._nominations = Nominations(cluster.scenario.autoscaler.batch_max)
        packer = Packer(cluster)
        self._provisioning = Provisioning(cluster, packer, self._nominations, self._lifetimes)
        self._consolidation = Consolidation(cluster, packer, self._nominations, self._drains)
        self._budgeted = [job for job in cluster.jobs.values() if job.spec.max_unavailable is not None]
        self._last_seen: object = None
        self._restock_at: int | None = None
        self._reminders: set[int] = set()

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        nodes = list(self._cluster.nodes())
        decided = self._drains.follow_replacements(now)
        ended = self._lifetimes.ended(nodes, now)
        forced = [decision for node, cause in ended.items() for decision in self._drains.delete(node, cause, now)]
        decided += [*forced, *self._lifetimes.count_losses(ended)]
        if gone := {decision.node for decision in forced if isinstance(decision, Terminate)}:
            nodes = [node for node in nodes if node not in gone]

        # A node that is being reopened still looks closed, so nothing is packed until the next pass.
        if not any(isinstance(decision, Uncordon) for decision in decided):
            view = View(
                now,
                nodes,
                self._drains.marked,
                self._reader.pending(demand),
                sold_out(self._cluster, now),
                self._reader,
            )
            self._take_in(view)
            if forced or view.sold_out:
                self._consolidation.circles.forget()
            decided += self._pack(view)
        decided += self._drains.evict(now)

        if not all(isinstance(decision, Note) for decision in decided):
            self._provisioning.stale = self._consolidation.stale = True
        return [*decided, *self._remind(now)]

    def next_wake(self, now: int) -> int | None:
        return earliest(
            [
                self._provisioning.next_wake(),
                self._consolidation.next_wake(now),
                self._drains.next_wake(),
                self._lifetimes.next_wake(now),
                self._restock_at,
            ]
        )

    def _take_in(self, view: View) -> None:
        """Retries and polls are worth waking for only while there is a change that they have not seen."""
        budgeted = [len(job.asks) for job in self._budgeted]
        seen = (list(map(_condition, view.nodes)), view.pending, view.moving, view.sold_out, budgeted)
        if seen != self._last_seen:
            self._last_seen = seen
            self._provisioning.stale = self._consolidation.stale = True
        self._restock_at = earliest(view.sold_out.values())

    def _pack(self, view: View) -> list[Decision]:
        standing = self._nominations.standing
        decided = self._provisioning.step(view)
        self._consolidation.stale |= standing != self._nominations.standing
        launched = any(isinstance(decision, Launch) for decision in decided)
        return [*decided, *self._consolidation.step(view, put_off=launched)]

    def _remind(self, now: int) -> Iterator[Remind]:
        for time in (self._lifetimes.next_expiry, self._consolidation.next_schedule(now)):
            if time is not None and time > now and time not in self._reminders:
                self._reminders.add(time)
                yield Remind(time)
