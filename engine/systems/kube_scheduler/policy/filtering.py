"""Which nodes a pod may run on. The shared checker judges, and this adds the pods that are nominated to each node."""

from functools import cached_property

import numpy as np

from ....kubernetes.checker import Refusal, Rule
from ....simulation.state import Ask, JobState, Node
from ....simulation.vectors import Vector, minus
from .cache import SchedulerCache
from .node_table import Columns, Floats, Mask, as_column
from .waiting import FOR_A_NODE, FOR_VICTIMS, Wait, wait_after

_RESOLVABLE = {Rule.HOST_PORT, Rule.RESOURCES, Rule.SPREAD, Rule.POD_ANTI_AFFINITY, Rule.EXISTING_ANTI_AFFINITY}


def room_at(cache: SchedulerCache, priority: int) -> Floats:
    """What is free on each node, less what pods of this or a higher priority are nominated for."""
    held = cache.held.at_least(priority)
    return cache.nodes.free if held is None else cache.nodes.free - held


class Filtering:
    """For one try of one pod, while the cluster stays as it is. Without an ask, it is a new pod of the job."""

    def __init__(self, cache: SchedulerCache, job: JobState, ask: Ask | None = None) -> None:
        self.cache, self.job, self.ask = cache, job, ask
        self.priority, self.rules = job.spec.priority, cache.rules.of(job)
        self.nominated_node = cache.nominated.get(ask) if ask else None
        self.tied_to = ask.tied_to if ask else None
        self._needs, self._room = as_column(job.shape.needs), self._room_for_it()
        self.allowed = self._allowing()
        """The nodes that let the pod in, whatever runs on them."""
        self.with_room = self._holding(self._room)

    def nominees(self, node: Node) -> list[Ask]:
        """The other pods that are nominated to the node, and that this pod must leave room for."""
        nominated = self.cache.nominated_to.get(node, ())
        return [each for each in nominated if each is not self.ask and each.job.spec.priority >= self.priority]

    def refusal(self, node: Node) -> Refusal | None:
        """The filters must pass both with the nominated pods and without them. It heeds the checker's trials."""
        checker = self.cache.checker
        if nominees := self.nominees(node):
            with checker.trial():
                for each in nominees:
                    checker.add_pods(each.job, node)
                if refusal := checker.refusal(self.job, node):
                    return refusal
        return checker.refusal(self.job, node)

    def room_on(self, node: Node) -> Vector:
        room = node.free
        for each in self.nominees(node):
            room = minus(room, each.shape.amounts)
        return room

    def is_resolvable(self, node: Node, refusal: Refusal) -> bool:
        """Whether removing pods from the node could end that refusal."""
        if refusal.rule is Rule.RESOURCES:
            return all(self.job.shape.amounts[at] <= node.pool.capacity[at] for at in self.job.shape.named)
        return refusal.rule in _RESOLVABLE

    def _allowing(self) -> Mask:
        table = self.cache.nodes
        if self.tied_to is None:
            return table.allowing(self.job.shape)
        only = np.zeros(table.size, dtype=bool)
        if self.tied_to in table.column_of:
            only[table.column_of[self.tied_to]] = self.job.shape.allows[self.tied_to.kind]
        return only

    def _room_for_it(self) -> Floats:
        room = room_at(self.cache, self.priority)
        if self.nominated_node:
            room = room.copy()
            room[:, self.cache.nodes.column_of[self.nominated_node]] = self.room_on(self.nominated_node)
        return room

    @cached_property
    def with_room_by_preemption(self) -> Columns:
        """The allowed nodes that would have room without the pods of lower priority, if it may preempt."""
        lower = self.cache.preemptible.below(self.priority) if self.cache.rules.may_preempt(self.job) else None
        return self.with_room if lower is None else self._holding(self._room + lower)

    def _holding(self, room: Floats) -> Columns:
        columns: Columns = (self.allowed & np.logical_and.reduce(room >= self._needs)).nonzero()[0]
        return columns

    def feasible(self) -> Columns:
        if not (self.rules.depends_on_other_pods and len(self.with_room)):
            return self.with_room
        refusals, which = self._refusals_by_other_pods(self.with_room)
        passes: Mask = np.array([refusal is None for refusal in refusals])[which]
        return self.with_room[passes]

    def _refusals_by_other_pods(self, columns: Columns) -> tuple[list[Refusal | None], Columns]:
        """A verdict for each set of nodes that have the same counts of pods around them, and each node's set."""
        table, checker = self.cache.nodes, self.cache.checker
        sets = np.zeros(table.size, dtype=np.intp)
        for number, node in enumerate(self.cache.nominated_to, 1):
            sets[table.column_of[node]] = number
        sets = sets[columns]
        for key, counts in checker.counts_for(self.job):
            pods = table.per_node(key, counts.pods, missing=-1)[columns].astype(np.intp) + 1
            _, firsts, sets = np.unique(sets * (pods.max() + 1) + pods, return_index=True, return_inverse=True)
        judge = self.refusal if self.cache.nominated else lambda node: checker.refusal_by_other_pods(self.job, node)
        return [judge(node) for node in table.nodes_at(columns[firsts])], sets

    def wait(self, *, is_nominated: bool = False) -> Wait:
        """What the pod waits for, now that no node has passed."""
        if is_nominated and not self.rules.depends_on_other_pods:
            return FOR_VICTIMS
        if not (is_nominated or len(self.with_room_by_preemption)):
            if not self.allowed.any():
                return FOR_A_NODE
            return Wait(on_any_going=True, lacks_only_room=True, may_preempt=self.cache.rules.may_preempt(self.job))
        refused_by = {Rule.RESOURCES} if is_nominated or self.allowed.sum() > len(self.with_room) else set()
        if self.rules.depends_on_other_pods and len(self.with_room):
            refused_by.update(each.rule for each in self._refusals_by_other_pods(self.with_room)[0] if each)
        return wait_after(refused_by, self.rules)
