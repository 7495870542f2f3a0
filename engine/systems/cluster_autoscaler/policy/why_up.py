"""Why Cluster Autoscaler keeps a pool's nodes, from the steps of a scale-down made on trial."""

from collections.abc import Iterator, Sequence

from ....kubernetes.reasons import DoNotDisrupt, NoRoomElsewhere, PodBudget, kept_alike
from ....notation.durations import TICKS_PER_SECOND
from ....scenario.model.cluster import Autoscaler
from ....simulation.common_reasons import busy
from ....simulation.reasons import Kept, Reason
from ....simulation.reasons.still_up import NeededByPending, PoolMin
from ....simulation.state import JobState, MachinePool, Node
from ....simulation.vectors import fits
from ..reasons import AboveThreshold, RemovalLimit, ScaleDownDelay, ScaleDownOff, UnneededTimer
from .pods import Pod, PodReader
from .scale_down import ScaleDown, above_min
from .snapshot import Snapshot
from .unneeded_nodes import Unmovable, Unneeded


class Keeping:
    def __init__(self, settings: Autoscaler, reader: PodReader, scale_down: ScaleDown, snapshot: Snapshot, now: int):
        """The snapshot has the pending pods on its nodes."""
        self._settings = settings
        self._reader = reader
        self._scale_down = scale_down
        self._snapshot = snapshot
        self._now = now

    def reasons(self, nodes: Sequence[Node], pending: Sequence[tuple[JobState, Pod, int]]) -> Iterator[Kept]:
        pool, asked_about = nodes[0].pool, set(nodes)
        # The survey moves pods from bin to bin, so the pending ones are read first.
        bins = {each.node: (each.free, each.added) for each in self._snapshot.ready[pool] if each.node in asked_about}
        verdicts = list(self._scale_down.unneeded.survey(self._snapshot))
        unneeded = [each for each in verdicts if isinstance(each, Unneeded)]
        could_go = {each.node for each in unneeded}
        needed = [node for node in nodes if node not in could_go]

        yield from busy(node for node in needed if not self._reader.all_expendable(node.asks))
        if promised := [node for node in needed if bins[node][1]]:
            pods = {pod for node in promised for pod, _ in bins[node][1]}
            jobs = dict.fromkeys(job.spec.name for job, pod, _ in pending if pod in pods)
            yield Kept(promised, NeededByPending(tuple(jobs)))
        if not self._settings.scale_down_enabled:
            yield Kept(nodes, ScaleDownOff())
        elif self._snapshot.sizes[pool] <= pool.spec.min:
            yield Kept(nodes, PoolMin(pool.spec.name, pool.spec.min))
        else:
            judged = {each.node for each in verdicts}
            yield from self._too_full(pool, [node for node in nodes if node not in judged])
            stuck = (each for each in verdicts if isinstance(each, Unmovable) and each.node in asked_about)
            yield from kept_alike((each.node, reason) for each in stuck for reason in self._unmovable(each))
            for waiting, reason in self._waits(pool, unneeded, asked_about):
                yield Kept(waiting, reason)

    def _too_full(self, pool: MachinePool, nodes: list[Node]) -> Iterator[Kept]:
        """By what is on them and what the pass expects to come, such as the pods of a node that drains."""
        gauge, asked_about = self._scale_down.unneeded.gauges[pool], set(nodes)
        rooms = [each.free for each in self._snapshot.ready[pool] if each.node in asked_about]
        readings = [gauge.read(free) for free in rooms if not fits(gauge.least_free, free)]
        if readings:
            resource, most = max(readings, key=lambda reading: reading[1])
            least = min(share for _, share in readings)
            yield Kept(nodes, AboveThreshold(resource or "", gauge.threshold, least, most))

    def _unmovable(self, verdict: Unmovable) -> Iterator[Reason]:
        asks = verdict.node.asks
        if verdict.pods_may_go:
            yield NoRoomElsewhere()
        for job in dict.fromkeys(ask.job for ask in asks if ask.job not in self._reader.expendable):
            if not job.spec.safe_to_evict:
                yield DoNotDisrupt(job.spec.name, f"jobs[{job.spec.name}].safe_to_evict")
        for job in self._reader.out_of_budget(asks):
            yield PodBudget(job.spec.name, job.spec.max_unavailable or 0)

    def _waits(
        self, pool: MachinePool, unneeded: list[Unneeded], nodes: set[Node]
    ) -> Iterator[tuple[list[Node], Reason]]:
        scale_down, settings, now = self._scale_down, self._settings, self._now
        # Those whose time runs out first are the ones that the min lets go.
        oldest_first = sorted(unneeded, key=lambda each: scale_down.unneeded.since.get(each.node, now))
        going = above_min(oldest_first, self._snapshot)
        due = [each for each in going if scale_down.has_timed_out(each.node, now)]

        def among(candidates: list[Unneeded], but: Sequence[Unneeded] = ()) -> list[Node]:
            others = {each.node for each in but}
            return [each.node for each in candidates if each.node in nodes and each.node not in others]

        yield among(unneeded, but=going), PoolMin(pool.spec.name, pool.spec.min)
        if early := among(going, but=due):
            times = [(now - scale_down.unneeded.since.get(node, now)) / TICKS_PER_SECOND for node in early]
            timeout, setting = settings.scale_down_unneeded_time, "autoscaler.scale_down_unneeded_time"
            yield early, UnneededTimer(pool.spec.name, timeout, setting, min(times), max(times))
        if (hold := scale_down.hold(len(due), now)) and hold.delay:
            yield among(going), ScaleDownDelay(hold.after, hold.delay, hold.until)
        else:
            limits = RemovalLimit(settings.max_scale_down_parallelism, settings.max_drain_parallelism)
            yield among(due, but=scale_down.within_limits(due)), limits
