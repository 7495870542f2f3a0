"""Tasks inside placement groups. They take their room from a bundle, which holds it on the node whether used or not."""

from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from .....simulation.cluster import Cluster
from .....simulation.decisions import Decision, End, Note, Place
from .....simulation.reasons import JobReason, Reason
from .....simulation.state import Application, Ask, JobState, Node, NodeState
from .....simulation.vectors import Vector, minus, plus
from ...causes import BundleHadRoom, GroupRemoved
from ...reasons import BundlesFull, GroupNotReady


@dataclass(slots=True, eq=False)
class _Bundle:
    ask: Ask
    group: "_Group"
    free: Vector
    tasks: dict[Ask, Vector] = field(default_factory=dict)
    """What each holds of it."""


@dataclass(slots=True, eq=False)
class _Queue:
    """One job's pending tasks, and the bundles that have not been found too full for them since they last changed."""

    tasks: OrderedDict[Ask, None]
    untried: OrderedDict[_Bundle, None]


@dataclass(slots=True, eq=False)
class _Group:
    job: JobState
    members: int = 0
    """Its bundles, placed or pending."""
    is_removed: bool = False
    bundles: dict[_Bundle, None] = field(default_factory=dict)
    queues: dict[JobState, _Queue] = field(default_factory=dict)


class Bundles:
    def __init__(self, cluster: Cluster) -> None:
        self._space = cluster.space
        self.guests = {job: cluster.jobs[job.spec.in_group] for job in cluster.jobs.values() if job.spec.in_group}
        """The jobs whose tasks run in a group, each with the job whose asks are the bundles."""
        self._hosts = set(self.guests.values())
        self._asked = {job: cluster.space.vector(job.spec.resources) for job in self.guests}
        self._groups: dict[tuple[JobState, Application | Ask | None], _Group] = {}
        self._bundle_of: dict[Ask, _Bundle] = {}
        """For placed bundles, and for the tasks in them."""
        self._changed: dict[_Group, None] = {}
        self._orphans: dict[Ask, JobState] = {}

    def _group(self, ask: Ask) -> _Group:
        """Each submission of a repeating job is a group. A bundle's own nested tasks have that bundle to themselves."""
        host = self.guests.get(ask.job, ask.job)
        scope: Application | Ask | None = ask.application if host.spec.repeat else None
        if host.children in self.guests:
            scope = ask if ask.job is host else ask.parent
        if (host, scope) not in self._groups:
            self._groups[host, scope] = _Group(host)
        return self._groups[host, scope]

    def take(self, asks: Sequence[Ask]) -> bool:
        """For any new asks. Returns whether they run inside a group."""
        job = asks[0].job
        self._lend(asks[0].parent, ending=0)
        for ask in asks if job in self._hosts or job in self.guests else ():
            group = self._group(ask)
            if job in self._hosts:
                group.members, group.is_removed = group.members + 1, False
                continue
            if ask.job not in group.queues:
                group.queues[ask.job] = _Queue(OrderedDict(), OrderedDict.fromkeys(group.bundles))
            group.queues[ask.job].tasks[ask] = None
            self._changed[group] = None
        return job in self.guests

    def ask_placed(self, ask: Ask) -> None:
        if ask.job in self._hosts:
            bundle = self._bundle_of[ask] = _Bundle(ask, self._group(ask), ask.job.shape.amounts)
            bundle.group.bundles[bundle] = None
            self._offer(bundle)

    def _lend(self, task: Ask | None, *, ending: int) -> None:
        """A task that waits gives its CPUs back to its bundle. It takes them again even if that overbooks it."""
        bundle = self._bundle_of.get(task) if task and task.job in self.guests else None
        if task and bundle and task.job.spec.waits_for_children:
            is_waiting = len(task.children or ()) > ending
            before, bundle.tasks[task] = bundle.tasks[task], self._held(task.job, is_waiting=is_waiting)
            bundle.free = minus(plus(bundle.free, before), bundle.tasks[task])
            self._offer(bundle)

    def release(self, ask: Ask) -> bool:
        """For any ask that has ended. Returns whether it was inside a group."""
        self._lend(ask.parent, ending=1)
        if not (ask.job in self._hosts or ask.job in self.guests):
            return False
        group, bundle = self._group(ask), self._bundle_of.pop(ask, None)
        self._orphans.pop(ask, None)
        if ask.job in self._hosts:
            group.members -= 1
            group.is_removed, self._changed[group] = not group.members, None
            if bundle:
                del group.bundles[bundle]
                self._orphans.update(dict.fromkeys(bundle.tasks, ask.job))
        elif bundle:
            bundle.free = plus(bundle.free, bundle.tasks.pop(ask))
            self._offer(bundle)
        else:
            del group.queues[ask.job].tasks[ask]
        return ask.job in self.guests

    def decide(self) -> list[Decision]:
        """Ending a task can end others, so nothing is placed in the same cycle."""
        doomed = {task: host for task, host in self._orphans.items() if not task.leaving}
        for group in (each for each in self._changed if each.is_removed or each.job.cancelled):
            doomed |= {task: group.job for queue in group.queues.values() for task in queue.tasks}
        if doomed:
            notes = (Note(GroupRemoved(host.spec.name)) for host in dict.fromkeys(doomed.values()))
            return [*notes, *map(End, doomed)]
        # Nothing announces that a group is cancelled before it is created, so those that are awaited stay in view.
        changed = self._changed
        self._changed = {group: None for group in changed if not (group.members or group.is_removed)}
        return [place for group in changed for job in group.queues for place in self._place(group, job)]

    def _place(self, group: _Group, job: JobState) -> Iterator[Place]:
        queue, cause = group.queues[job], BundleHadRoom(group.job.spec.name)
        while queue.tasks and queue.untried:
            bundle, held = next(iter(queue.untried)), self._held(job, is_waiting=False)
            node, needs = bundle.ask.node, zip(held, bundle.free, strict=True)
            has_room = all(amount <= free for amount, free in needs if amount)
            if node and has_room and bundle.ask.is_ready and self._takes_work(bundle, job):
                task, _ = queue.tasks.popitem(last=False)
                self._bundle_of[task], bundle.tasks[task], bundle.free = bundle, held, minus(bundle.free, held)
                yield Place(task, node, cause)
            else:
                del queue.untried[bundle]

    def _takes_work(self, bundle: _Bundle, job: JobState) -> bool:
        node = bundle.ask.node
        return node is not None and node.state is NodeState.READY and job.shape.allows[node.kind]

    def node_ready(self, node: Node) -> None:
        """A drain can be called off."""
        for ask in (each for each in node.asks if each.job in self._hosts):
            self._offer(self._bundle_of[ask])

    def _held(self, job: JobState, *, is_waiting: bool) -> Vector:
        asked = self._asked[job]
        return asked if job.spec.holds_cpus and not is_waiting else self._space.without(asked, "cpu")

    def _offer(self, bundle: _Bundle) -> None:
        self._changed[bundle.group] = None
        for queue in bundle.group.queues.values():
            queue.untried[bundle] = None

    def why_pending(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        for group in self._groups.values():
            for job, queue in group.queues.items():
                if job in jobs and queue.tasks:
                    yield JobReason(job, len(queue.tasks), self._why_waits(group, job))

    def _why_waits(self, group: _Group, job: JobState) -> Reason:
        name = group.job.spec.name
        if not group.bundles:
            return GroupNotReady(name, is_submitted=bool(group.members))
        suitable = [bundle for bundle in group.bundles if self._takes_work(bundle, job)]
        return BundlesFull(name, len(suitable), sum(len(bundle.tasks) for bundle in suitable))
