"""Explains why Cluster Autoscaler has added no node, by running a pass without acting, and why it chose a group."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from ....kubernetes.checker import PlacementChecker
from ....kubernetes.placement_rules import new_node_pools
from ....kubernetes.pods import Pod, PodCounts
from ....scenario.model.pods import ZONE
from ....simulation.causes import Cause
from ....simulation.cluster import Cluster
from ....simulation.common_reasons import misfit, pool_names, rivals
from ....simulation.reasons import JobReason, Reason
from ....simulation.reasons.choice import AlreadyAtMax, ThisMany, ThisType, Unsuited
from ....simulation.reasons.no_node import ClusterMax, CountsOn, NextPass, NoPoolFits, PoolMax
from ....simulation.state import JobState, MachinePool
from ..reasons import BestBy, ExpendableRoom, ScaleUpLimit, TemplateRefusedAll, TemplateRefuses, WasInBackoff
from .backoff import Backoff
from .estimator import estimate
from .scale_up import ScaleUp, ScaleUpChoice
from .snapshot import Snapshot, needs_expendable_room
from .templates import Template


@dataclass
class WhyNoNode:
    cluster: Cluster
    cutoff: int
    """Pods of a lower priority are expendable."""
    scale_up: ScaleUp
    backoff: Backoff
    snapshot: Snapshot
    """The pending pods that need no new node have been put on its nodes."""
    now: int

    def reasons(self, pending: Iterable[tuple[JobState, Pod, int]], unschedulable: PodCounts) -> Iterator[JobReason]:
        """Jobs can have equivalent pods. The jobs of higher priority get the pods that are served first."""
        outcomes: dict[Pod, deque[tuple[int, list[Reason]]]] = defaultdict(deque)
        for pod, count, reasons in chain(self._on_existing_nodes(), self._on_new_nodes(unschedulable)):
            outcomes[pod].append((count, reasons))
        for job, pod, count in sorted(pending, key=lambda entry: -entry[0].spec.priority):
            if not new_node_pools(pod):
                yield JobReason(job, count * pod.asks, NoPoolFits())
                continue
            while count:
                pods, reasons = outcomes[pod].popleft()
                if pods > count:
                    outcomes[pod].appendleft((pods - count, reasons))
                yield from (JobReason(job, min(pods, count) * pod.asks, reason) for reason in reasons)
                count = max(count - pods, 0)

    def _on_existing_nodes(self) -> Iterator[tuple[Pod, int, list[Reason]]]:
        for info in chain(*self.snapshot.ready.values(), *self.snapshot.upcoming):
            reason: Reason = ExpendableRoom(self.cutoff) if needs_expendable_room(info) else CountsOn((info.node,))
            yield from ((pod, count, [reason]) for pod, count in info.added)

    def _on_new_nodes(self, pods: PodCounts) -> Iterator[tuple[Pod, int, list[Reason]]]:
        """Each node group grows as far as it may, as it would over the coming passes."""
        left, sizes = Counter(pods), self.snapshot.target_sizes
        groups = [group for group in sizes if not self.backoff.is_backed_off(group, self.now)]
        is_growing = True
        while is_growing:  # A node in one zone can make a node in another worth adding.
            before = left.total()
            for template in (template for group in groups for template in self.snapshot.templates[group]):
                yield from self._on_copies_of(template, left)
            is_growing = self.snapshot.checker is not None and 0 < left.total() < before
        for pod, count in left.items():
            yield pod, count, list(self._obstacles(pod))

    def _on_copies_of(self, template: Template, left: Counter[Pod]) -> Iterator[tuple[Pod, int, list[Reason]]]:
        """Takes the pods that it serves out of `left`."""
        group, snapshot = template.group, self.snapshot
        reason: Reason = NextPass((group.spec.name,))
        while True:
            room, limit = self.scale_up.headroom([group], snapshot)
            if not (option := estimate(left, template, room, self.cluster.space, snapshot.checker, keep=True)):
                return
            snapshot.target_sizes[group] += option.nodes
            yield from ((pod, count, [reason]) for pod, count in option.held.items())
            left -= Counter(option.held)
            reason = ScaleUpLimit(limit.nodes) if option.is_capped else reason

    def _refusals(self, pod: Pod, group: MachinePool) -> list[TemplateRefuses]:
        """Why the group's new node would not take the pod. Empty if it would, in any of its zones."""
        checker = self.snapshot.checker or PlacementChecker(self.cluster)
        templates, found = self.snapshot.templates[group], []
        has_blind_spot = len(templates) == 1 and len(group.spec.zones) > 1
        for template in templates:
            with checker.trial():
                site = template.plan(checker).site
                if not (refusal := site and checker.refusal(pod.job, site, template.free)):
                    return []
            zone = template.labels.get(ZONE, "") if has_blind_spot else ""
            daemons = tuple(job.spec.name for job in template.daemons)
            found.append(TemplateRefuses(group.spec.name, refusal.rule, refusal.what, zone, daemons))
        return found[:1]

    def _obstacles(self, pod: Pod) -> Iterator[Reason]:
        at_own_max, at_cluster_max = [], []
        for group in new_node_pools(pod):
            room, limit = self.scale_up.headroom([group], self.snapshot)
            if refusals := self._refusals(pod, group):
                yield from refusals
            elif room > 0:
                yield self.backoff.why_backed_off(group, self.now)
            elif limit.kind == "pool_max":
                at_own_max.append((group.spec.name, limit.nodes))
            else:
                at_cluster_max.append((group, limit.nodes))
        if at_own_max:
            yield PoolMax(tuple(at_own_max))
        if at_cluster_max:
            yield ClusterMax(at_cluster_max[0][1], pool_names(group for group, _ in at_cluster_max))


def why_this_node_group(cluster: Cluster, choice: ScaleUpChoice) -> Iterator[Reason]:
    best, name = choice.best, choice.best.group.spec.name
    losses = [(each.spec.name, _why_lost(cluster, choice, each)) for each in choice.headroom if each is not best.group]
    yield ThisType(name, BestBy(choice.deciding_expander), rivals(losses))
    limit = choice.headroom[best.group][1]
    reasons: dict[str, Reason] = {
        "pool_max": PoolMax(((name, limit.nodes),)),
        "cluster_max": ClusterMax(limit.nodes, (name,)),
        "launch_limit": ScaleUpLimit(limit.nodes),
    }
    yield ThisMany(name, best.nodes, choice.nodes_wanted(), (reasons[limit.kind],) if best.is_capped else ())


def _why_lost(cluster: Cluster, choice: ScaleUpChoice, group: MachinePool) -> Cause:
    if group in choice.losses:
        return choice.losses[group]
    if not any(group in new_node_pools(pod) for pod in choice.pods):
        shape = next(iter(choice.pods)).shape
        return Unsuited(misfit(cluster, shape, group, shape.amounts, group.expected))
    if choice.is_refused_by(group):
        return TemplateRefusedAll()
    room, limit = choice.headroom[group]
    return AlreadyAtMax(limit.nodes) if room <= 0 else WasInBackoff()
