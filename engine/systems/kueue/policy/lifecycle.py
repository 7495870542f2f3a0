"""A Workload's life outside the scheduling cycle: queued, admitted, resized, evicted, requeued and finished."""

from collections.abc import Mapping
from itertools import count

from ....notation.durations import ticks
from ....notation.quantities import whole
from ....simulation.causes import Cause
from ....simulation.decisions import Admit, Decision, EvictWorkload, Note, ReleaseQuota
from ....simulation.events import FlavorAmount
from ....simulation.state import JobState
from ..causes import Deactivated, PodsReadyTimeout, PreemptionLoop, QueueStopped, SizeChanged
from ..queue_tree import local_queue_of
from ..settings import ALL_NAMESPACES, KueueJobSettings, KueueSettings
from .queues import ClusterQueue
from .quota_tree import Usage
from .timers import Timers
from .trees import Tree
from .workloads import PodUsage, State, Workload, usage_of

_RETURN_DELAY = ticks(1)
"""From a release of quota until what is set aside comes back."""
_FREE_ROUNDS, _LONGEST_PAUSE = 3, ticks(60)


class Lifecycle:
    def __init__(self, settings: KueueSettings, queues: Mapping[str, ClusterQueue], trees: Mapping[str, Tree]) -> None:
        self._settings, self._queues, self._trees = settings, queues, trees
        self.decisions: list[Decision] = []
        self.unsettled: dict[Tree, None] = {}
        """The trees in which a cycle may change something."""
        self.not_ready: dict[Workload, None] = {}
        """The admitted workloads whose pods are not all ready."""
        self.timers = Timers()
        self._serials = count()

    def unsettle(self, tree: Tree) -> None:
        self.unsettled[tree], tree.idle_cycles = None, 0

    def plan_return(self, tree: Tree, now: int) -> None:
        self.unsettle(tree)
        if tree.return_at is None:
            tree.return_at = self.timers.set(tree, now + _RETURN_DELAY)

    def fire_timers(self, now: int) -> None:
        while (time := self.timers.next_time()) is not None and time <= now:
            owner = self.timers.pop()
            if isinstance(owner, Tree):
                owner.return_at = None
                if owner.line.bring_back_all():
                    self.unsettle(owner)
            elif owner.next_preemption_at == time:
                owner.next_preemption_at = None
                self.unsettle(self._trees[owner.member.path])
            elif owner.requeue_at == time:
                owner.requeue_at = None
                self.reconcile(owner, now)
            else:
                self._time_out(owner, now)

    def may_preempt(self, workload: Workload, now: int) -> bool:
        """Victims can win the quota back before their preemptor gets it, again and again.

        In Kueue each round takes a moment. Here no time would pass, so after a few rounds the next ones are put off.
        """
        rounds = workload.preemptions if now < workload.preempted_at + 2 * _LONGEST_PAUSE else 0
        pause = min(ticks(1) << min(rounds - _FREE_ROUNDS, 32), _LONGEST_PAUSE) if rounds >= _FREE_ROUNDS else 0
        if now >= (time := workload.preempted_at + pause):
            workload.preemptions, workload.preempted_at = rounds + 1, now
        elif workload.next_preemption_at != time:
            workload.next_preemption_at = self.timers.set(workload, time)
            if not workload.has_looped:
                workload.has_looped = True
                self.decisions.append(
                    Note(PreemptionLoop(workload.name, workload.source.jobs[0].spec.name, workload.member.path))
                )
        return now >= time

    def reconcile(self, workload: Workload, now: int) -> None:
        source = workload.source
        if source.is_finished:
            self._release(workload, now)
            self._want(workload, {})
            workload.state, workload.requeue_at = State.FINISHED, None
        elif workload.state is State.ADMITTED:
            pods = source.pod_counts()
            if cause := self._eviction_cause(workload, pods):
                self.evict(workload, cause, now)
            else:
                self._resize(workload, pods, now)
                self.watch_readiness(workload, now)
        elif not (workload.state is State.EVICTED and source.is_stopping):
            if workload.state is State.EVICTED:
                self._release(workload, now)
            if source.is_active:
                workload.deactivated_after = 0
            else:
                if workload.wanted or workload.state is State.BACKOFF:  # To Kueue this is as good as its end.
                    self.plan_return(self._trees[workload.member.path], now)
                workload.requeues, workload.requeue_at = 0, None
            workload.state, workload.resizes = self.waiting_state(workload), source.resizes
            self._want(workload, source.pod_counts() if workload.state is State.QUEUED else {})

    def waiting_state(self, workload: Workload) -> State:
        queue, specs = self._queues[workload.member.path], [job.spec for job in workload.source.jobs]
        local, namespaces = local_queue_of(specs[0], queue.member.queue), queue.settings.namespaces
        if any(KueueJobSettings.of(spec).inadmissible for spec in specs):
            return State.INADMISSIBLE
        if not workload.source.is_active:
            return State.DEACTIVATED
        if KueueJobSettings.of(specs[0]).local_queue and not local:
            return State.NO_LOCAL_QUEUE
        if local and local.stop_policy != "None":
            return State.LOCAL_QUEUE_STOPPED
        if ALL_NAMESPACES not in namespaces and specs[0].namespace not in namespaces:
            return State.NAMESPACE_NOT_SELECTED
        return State.QUEUED if workload.requeue_at is None else State.BACKOFF

    def _want(self, workload: Workload, pods: Mapping[JobState, int]) -> None:
        """Puts it in its queue for these pods, or with none takes it out."""
        if pods == workload.wanted:
            return
        queue, tree = self._queues[workload.member.path], self._trees[workload.member.path]
        if workload.wanted:
            queue.pop(workload)
            self.unsettle(tree)
        workload.wanted, workload.first_flavors = pods, {}
        if pods:
            queue.push(workload)
            if queue.head() is workload:
                self.unsettle(tree)

    def _eviction_cause(self, workload: Workload, pods: Mapping[JobState, int]) -> Cause | None:
        source, member = workload.source, workload.member
        local = local_queue_of(source.jobs[0].spec, member.queue)
        if not source.is_active:
            return Deactivated()
        if local and local.stop_policy == "HoldAndDrain":
            return QueueStopped(member.path, local.name)
        if member.settings.stop_policy == "HoldAndDrain":
            return QueueStopped(member.path, None)
        has_grown = any(pods[job] > admitted for job, admitted in workload.admitted_pods.items())
        return SizeChanged() if not source.is_elastic and (has_grown or source.resizes != workload.resizes) else None

    def _resize(self, workload: Workload, pods: Mapping[JobState, int], now: int) -> None:
        """Quota that it no longer needs is free at once. For more pods it queues, like a new workload."""
        kept = {job: min(pods[job], admitted) for job, admitted in workload.admitted_pods.items()}
        if kept != workload.admitted_pods:
            freed = usage_of({job: workload.admitted_pods[job] - kept[job] for job in kept}, workload.pod_usage)
            self._hold_quota(workload, kept, workload.pod_usage)
            self.decisions.append(ReleaseQuota(workload.source, _amounts(freed), kept))
            self.plan_return(self._trees[workload.member.path], now)
        may_grow = pods != kept and self.waiting_state(workload) is State.QUEUED
        if may_grow and not workload.wanted:
            workload.timestamp = workload.waiting_since = now
        self._want(workload, {job: pods[job] - kept[job] for job in kept} if may_grow else {})

    def _hold_quota(self, workload: Workload, pods: Mapping[JobState, int], pod_usage: PodUsage) -> None:
        queue = self._queues[workload.member.path]
        if workload.admitted_pods:
            queue.remove_admitted(workload)
        workload.admitted_pods, workload.pod_usage, workload.usage = pods, pod_usage, usage_of(pods, pod_usage)
        if pods:
            queue.add_admitted(workload)
        self._trees[queue.path].usage_changed(queue)

    def admit(
        self,
        workload: Workload,
        more: Mapping[JobState, int],
        pod_usage: PodUsage,
        cause: Cause,
        now: int,
        ago: int = 0,
    ) -> None:
        pods = {job: workload.admitted_pods.get(job, 0) + added for job, added in more.items()}
        self._want(workload, {})
        if is_growth := bool(workload.admitted_pods):  # Kueue replaces an elastic workload with a new one.
            workload.created_at = workload.timestamp
            self._hold_quota(workload, {}, {})
        workload.state, workload.timestamp = State.ADMITTED, workload.created_at
        workload.admitted_at, workload.victim_order = now - ago, (workload.priority, ago - now, -next(self._serials))
        self._hold_quota(workload, pods, pod_usage)
        workload.has_been_ready, workload.ready_deadline = False, None
        self.not_ready[workload] = None
        self._set_deadline(workload, self._settings.pods_ready_timeout, now)
        flavors = {job: {resource: flavor for flavor, resource in usage} for job, usage in pod_usage.items()}
        of_queue = self._queues[workload.member.path].flavors
        additions = {job: of_queue.additions(each.values()) for job, each in flavors.items()}
        quota = _amounts(usage_of(more, pod_usage))
        self.decisions.append(Admit(workload.source, pods, flavors, additions, quota, cause, is_growth))

    def _set_deadline(self, workload: Workload, timeout: float | str, now: int) -> None:
        if not isinstance(timeout, str):
            workload.ready_deadline = self.timers.set(workload, now + ticks(timeout))

    def _timeout(self, workload: Workload) -> float | str:
        usual, recovery = self._settings.pods_ready_timeout, self._settings.recovery_timeout
        if not workload.has_been_ready or recovery is None or usual == "never":
            return usual
        return recovery or "never"  # To Kueue, a recoveryTimeout of 0 means none.

    def watch_readiness(self, workload: Workload, now: int) -> None:
        if workload.source.is_ready:
            workload.has_been_ready, workload.ready_deadline = True, None
            self.not_ready.pop(workload, None)
        elif workload not in self.not_ready:
            self.not_ready[workload] = None
            self._set_deadline(workload, self._timeout(workload), now)

    def _time_out(self, workload: Workload, now: int) -> None:
        settings, backoff = self._settings, None
        workload.requeues += 1
        if settings.backoff_limit_count is None or workload.requeues <= settings.backoff_limit_count:
            backoff = min(settings.backoff_base * 2 ** min(workload.requeues - 1, 64), settings.backoff_max)
            workload.requeue_at = self.timers.set(workload, now + ticks(backoff)) if backoff else None
        else:
            workload.deactivated_after = workload.requeues
        ready, pods = sum(ask.is_ready for ask in workload.source.placed()), sum(workload.admitted_pods.values())
        timeout, is_final = float(self._timeout(workload)), workload.source.ends_when_evicted
        cause = PodsReadyTimeout(timeout, workload.has_been_ready, ready, pods, workload.requeues, backoff, is_final)
        self.evict(workload, cause, now, deactivates=backoff is None)
        if backoff is not None and settings.requeue_timestamp == "Eviction":
            workload.timestamp = now

    def evict(
        self,
        workload: Workload,
        cause: Cause,
        now: int,
        preemptor: Workload | None = None,
        *,
        deactivates: bool = False,
    ) -> None:
        """Its quota is released once the controller has told its pods to stop."""
        self._want(workload, {})
        if isinstance(cause, SizeChanged):
            workload.created_at, workload.requeues = now, 0
        workload.state, workload.ready_deadline = State.EVICTED, None
        workload.timestamp, workload.waiting_since = workload.created_at, now
        self._queues[workload.member.path].holders.evicted[workload] = None
        self._trees[workload.member.path].nominations.clear()
        by = preemptor.source if preemptor else None
        self.decisions.append(EvictWorkload(workload.source, cause, by, deactivates))

    def _release(self, workload: Workload, now: int) -> None:
        if workload.admitted_pods:
            self.decisions.append(ReleaseQuota(workload.source, _amounts(workload.usage)))
            self._hold_quota(workload, {}, {})
        workload.ready_deadline = None
        self.not_ready.pop(workload, None)
        self.plan_return(self._trees[workload.member.path], now)


def _amounts(usage: Usage) -> tuple[FlavorAmount, ...]:
    return tuple(FlavorAmount(*pair, whole(amount)) for pair, amount in usage.items() if amount)
