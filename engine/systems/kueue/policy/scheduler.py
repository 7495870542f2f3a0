"""Kueue in the role of admission: it keeps its Workloads up to date, and runs cycles until nothing changes."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import count

from ....notation.durations import TICKS_PER_SECOND, ticks
from ....notation.quantities import whole
from ....scenario.model.queues import Queue
from ....simulation.admissible import Admissible
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision, Enqueue
from ....simulation.state import JobState
from ..causes import AlreadyAdmitted, FitsQuota, Preempted
from ..queue_tree import cluster_queues, is_managed
from ..settings import KueueJobSettings, KueueSettings
from .at_start import usage_at_start
from .cycle import Cycle, Turn, Verdict
from .lifecycle import Lifecycle
from .line import Line
from .nomination import Nomination, Nominator
from .outlook import Outlook
from .queues import ClusterQueue, Holders
from .quota_tree import Member, members_of
from .trees import Tree
from .workloads import State, Workload

_FEWEST_SCANS = 2
"""A head goes on through its flavors for as many idle cycles as its queue has flavors, which takes at least two."""


class Kueue:
    def __init__(self, cluster: Cluster) -> None:
        scenario, listed = cluster.scenario, cluster_queues(cluster.scenario)
        self.settings = settings = KueueSettings.of(scenario.admission)
        self.jobs = {job: None for job in cluster.jobs.values() if job.listed is job and is_managed(job.spec, listed)}
        self.members = members_of(scenario.queue_tree())
        paths = dict.fromkeys([*listed, *(job.spec.queue for job in self.jobs)])
        shared = defaultdict[Member, tuple[Line, Holders]](lambda: (Line(), Holders()))
        by_root = defaultdict[Member, list[ClusterQueue]](list)
        self.queues: dict[str, ClusterQueue] = {}
        for path in paths:
            member = self.members[path]
            number, (line, holders) = len(by_root[member.root]), shared[member.root]
            self.queues[path] = ClusterQueue(member, number, settings, line, holders, is_listed=path in listed)
            by_root[member.root].append(self.queues[path])
        for root in by_root:  # Only now is it known which queues are inactive.
            root.recount()
        trees = {root: Tree(queues, fair_sharing=settings.fair_sharing) for root, queues in by_root.items()}
        self.trees = {path: trees[member.root] for path, member in self.members.items() if member.root in trees}
        """By the path of any of its members."""
        self.workloads: dict[Admissible, Workload] = {}
        """Those that have not finished, oldest first."""
        self.nominate = Nominator(self.queues, settings).nominate
        self.lifecycle = Lifecycle(settings, self.queues, self.trees)
        self.halted: deque[Turn] = deque()
        """The rest of a cycle that blockAdmission has halted. The first is to be admitted once all pods are ready."""
        self.blocks = settings.block_admission and settings.pods_ready_timeout != "never"
        self.nominations: dict[Admissible, Nomination] = {}
        """For each workload that the last `decide` admitted or preempted, the nomination that led to it."""
        self._changed: dict[Admissible, bool] = {}
        """With whether more has happened than that a pod has become ready."""
        self._serials = count()

    def admits_pod_by_pod(self, job: JobState) -> bool:
        return job.spec.controller == "Deployment" or KueueJobSettings.of(job.spec).pod_by_pod

    def is_elastic(self, job: JobState) -> bool:
        return KueueJobSettings.of(job.spec).elastic

    def starts_admitted(self, job: JobState) -> bool:
        return bool(job.spec.running_on or KueueJobSettings.of(job.spec).admitted_flavors)

    def workload_changed(self, workload: Admissible) -> None:
        self._changed[workload] = True

    def pod_ready(self, workload: Admissible) -> None:
        self._changed.setdefault(workload, False)

    def queue_changed(self, queue: Queue, now: int) -> None:
        if not (tree := self.trees.get(queue.path)):
            return
        member = self.members[queue.path]
        (self.queues.get(queue.path) or member).configure(queue)
        member.root.recount()
        tree.queue_changed()
        self.lifecycle.plan_return(tree, now)
        self._abandon_cycle()
        for source, workload in self.workloads.items():
            if workload.member is member:
                workload.first_flavors, self._changed[source] = {}, True

    def next_wake(self) -> int | None:
        return self.lifecycle.timers.next_time()

    def decide(self, now: int) -> Sequence[Decision]:
        lifecycle = self.lifecycle
        changed, self._changed, self.nominations = self._changed, {}, {}
        for source, is_more in changed.items():
            if not is_more and (workload := self.workloads.get(source)) and workload.state is State.ADMITTED:
                lifecycle.watch_readiness(workload, now)
            else:
                self._reconcile(source, now)
        if not lifecycle.decisions:
            lifecycle.fire_timers(now)
        if self.halted and not (lifecycle.decisions or lifecycle.not_ready):
            self._resume_cycle(now)
        while lifecycle.unsettled and not (lifecycle.decisions or self.halted):
            self._cycle(now)
        decisions, lifecycle.decisions = lifecycle.decisions, []
        return decisions

    def _reconcile(self, source: Admissible, now: int) -> None:
        if source not in self.workloads:
            if source.is_finished:
                return
            self.workloads[source] = workload = self._new_workload(source, now)
            if source.starts_admitted and not now:
                usage = usage_at_start(source, self.queues[workload.member.path])
                ago = ticks(KueueJobSettings.of(source.jobs[0].spec).admitted_ago)
                self.lifecycle.admit(workload, source.pod_counts(), usage, AlreadyAdmitted(), now, ago)
                self._changed[source] = True
                return
            self.lifecycle.decisions.append(Enqueue(source))
        self.lifecycle.reconcile(self.workloads[source], now)
        if self.workloads[source].state is State.FINISHED:
            del self.workloads[source]

    def _new_workload(self, source: Admissible, now: int) -> Workload:
        """The first pod set that has a priority gives the workload's."""
        specs = [job.spec for job in source.jobs]
        stated = (each for spec in specs if (each := KueueJobSettings.of(spec).workload_priority) is not None)
        priority = next(stated, next((spec.priority for spec in specs if spec.priority), 0))
        created = now or -ticks(KueueJobSettings.of(specs[0]).created_ago)
        member = self.members[specs[0].queue]
        workload = Workload(
            source, member, priority, created, next(self._serials), created, now, resizes=source.resizes
        )
        workload.breaks_limit_range = any(KueueJobSettings.of(spec).breaks_limit_range for spec in specs)
        return workload

    def turns(self, trees: Sequence[Tree]) -> list[Turn]:
        """What a cycle would do with the present heads of these trees. Asking changes nothing."""
        return self.new_cycle().play([self._nominate_once(tree, head) for tree in trees for head in tree.heads()])

    def _nominate_once(self, tree: Tree, head: Workload) -> Nomination:
        """A head that is skipped, or that waits for its victims, takes a turn in cycle after cycle."""
        if head.first_flavors:
            return self.nominate(head)
        if not (known := tree.nominations.get(head.member)) or known.pods is not head.wanted:
            known = tree.nominations[head.member] = self.nominate(head)
        return known

    def new_cycle(self) -> Cycle:
        return Cycle(self.nominate, fair_sharing=self.settings.fair_sharing)

    def _cycle(self, now: int) -> None:
        trees, self.lifecycle.unsettled = [tree for tree in self.lifecycle.unsettled if tree.line.has_heads()], {}
        if not trees:
            return
        # Trees that are unsettled together take their cycles in step, so one skips ahead only if it will do nothing.
        outlooks = {tree: tree.outlook() for tree in trees} if len(trees) == 1 or not self.blocks else {}
        for tree, outlook in outlooks.items():
            if outlook and (len(trees) == 1 or outlook.is_settled) and outlook.skip_idle_cycles():
                tree.idle_cycles = 0
        for tree in trees:
            tree.idle_cycles += 1
        if trees := [tree for tree in trees if not ((outlook := outlooks.get(tree)) and outlook.is_settled)]:
            # A halt, and the limit on scans of flavors, go by the order of every turn.
            is_plain = len(trees) > 1 or self.blocks or trees[0].idle_cycles > _FEWEST_SCANS
            outlook = None if is_plain else outlooks[trees[0]]
            self._carry_out(deque(self._open_turns(trees[0], outlook) if outlook else self.turns(trees)), now)

    def _open_turns(self, tree: Tree, outlook: Outlook) -> list[Turn]:
        """The turns that may change something. The heads that are sure to fail are set aside."""
        heads = outlook.heads()
        unsure = [self._nominate_once(tree, head) for head in heads.unsure()]
        if forecast := heads.forecast(has_rivals=any(head.can_succeed for head in unsure)):
            turns = self.new_cycle().play_among(unsure, forecast)
        else:
            turns = self.new_cycle().play(unsure)
        if heads.set_failing_aside():
            self.lifecycle.unsettle(tree)
        return turns

    def _carry_out(
        self,
        turns: deque[Turn],
        now: int,
    ) -> None:
        while turns:
            nomination, verdict, _ = turn = turns.popleft()
            if nomination.pods is not nomination.workload.wanted:  # It has since been evicted, resized or deleted.
                continue
            if verdict is Verdict.ADMITTED and self.blocks and self.lifecycle.not_ready:
                self.halted = deque([turn, *turns])
                return
            if verdict is Verdict.ADMITTED:
                self._admit(nomination, now)
            elif verdict is Verdict.PREEMPTS:
                self._preempt(nomination, now)
            else:
                self._requeue(nomination, has_failed=verdict is Verdict.FAILS)

    def _resume_cycle(self, now: int) -> None:
        """It goes on with the heads that it had, so what has arrived since then waits, whatever its priority."""
        turns = self._abandon_cycle()
        self._carry_out(deque(filter(_still_holds, turns)), now)

    def _abandon_cycle(self) -> deque[Turn]:
        turns, self.halted = self.halted, deque()
        for turn in turns:
            self.lifecycle.unsettle(self.trees[turn.nomination.workload.member.path])
        return turns

    def _admit(self, nomination: Nomination, now: int) -> None:
        workload = nomination.workload
        borrowed: dict[str, int] = defaultdict(int)
        for pair, amount in nomination.usage.items():
            borrowed[pair[1]] += min(max(workload.member.usage[pair] + amount - workload.member.quota[pair], 0), amount)
        amounts = tuple((name, whole(amount)) for name, amount in borrowed.items() if amount)
        cause = FitsQuota(amounts, (now - workload.waiting_since) / TICKS_PER_SECOND)
        self.nominations[workload.source] = nomination
        self.lifecycle.admit(workload, workload.wanted, nomination.pod_usage, cause, now)

    def _preempt(self, nomination: Nomination, now: int) -> None:
        preemptor, queue = nomination.workload, self.queues[nomination.workload.member.path]
        preemptor.first_flavors = {}
        if not queue.is_strict:
            queue.keep_in_front(preemptor)
        victims = [each for each in nomination.victims if each.workload.state is State.ADMITTED]
        if victims and self.lifecycle.may_preempt(preemptor, now):
            for victim, reason in victims:
                self.nominations[victim.source] = nomination
                parties = ((each.name, each.member.path, each.priority) for each in (victim, preemptor))
                self.lifecycle.evict(victim, Preempted(reason, *next(parties), *next(parties)), now, preemptor)

    def _requeue(self, nomination: Nomination, *, has_failed: bool) -> None:
        """A head that stopped before its last flavor stays, and tries the later ones next."""
        workload, queue = nomination.workload, self.queues[nomination.workload.member.path]
        tree = self.trees[queue.path]
        may_go_on = tree.idle_cycles <= len(queue.flavors.names)  # Kueue's own heads go round for ever.
        if may_go_on and (workload.first_flavors or nomination.later_flavors):
            self.lifecycle.unsettled[tree] = None
        workload.first_flavors = nomination.later_flavors if may_go_on else {}
        if workload.first_flavors:
            tree.scanning[workload] = queue
        elif has_failed and not queue.is_strict:
            queue.set_aside(workload)
            self.lifecycle.unsettle(tree)


def _still_holds(turn: Turn) -> bool:
    """Whether an admission that was decided before a halt can go ahead. Any other turn is played again."""
    return turn.verdict is Verdict.ADMITTED and turn.nomination.workload.member.fits(turn.nomination.usage)
