"""Grows one node group in each pass, or several similar ones, for the pods that no ready or booting node takes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....kubernetes.checker import PlacementChecker
from ....kubernetes.pods import PodCounts, count_asks
from ....scenario.model.pods import ZONE
from ....simulation.causes import BelowMin
from ....simulation.cluster import Cluster
from ....simulation.decisions import Launch
from ....simulation.state import MachinePool
from ..causes import ClusterAtMax, Limit, PoolsAtMax, Unschedulable
from ..reasons import LostBy
from ..settings import ClusterAutoscalerSettings, Expander
from ..similar_groups import are_close, are_similar
from .backoff import Backoff
from .estimator import Option, estimate, schedulable
from .expanders import Expanders
from .snapshot import Snapshot
from .templates import Template


@dataclass(frozen=True, slots=True)
class ScaleUpChoice:
    pods: PodCounts
    headroom: dict[MachinePool, tuple[int, Limit]]
    best: Option
    losses: dict[MachinePool, LostBy]
    snapshot: Snapshot
    mark: int
    """Where the snapshot's checker stood. The scale-down goes on to change it."""

    def nodes_wanted(self) -> int:
        """How many nodes the winner would have got without any limit."""
        most, space = sum(self.pods.values()), self.snapshot.cluster.space
        return (estimate(self.pods, self.best.template, most, space, self._checker()) or self.best).nodes

    def is_refused_by(self, group: MachinePool) -> bool:
        """Whether its new node would take none of the pods."""
        return not any(schedulable(self.pods, each, self._checker()) for each in self.snapshot.templates[group])

    def _checker(self) -> PlacementChecker | None:
        if checker := self.snapshot.checker:
            checker.roll_back(self.mark)
        return checker

    @property
    def deciding_expander(self) -> Expander | None:
        """The expander that ruled out the winner's last rival. None if it had no rival."""
        return next((loss.expander for loss in reversed(self.losses.values())), None)


class ScaleUp:
    def __init__(self, cluster: Cluster, backoff: Backoff) -> None:
        self._space = cluster.space
        self._max_nodes_total = cluster.scenario.autoscaler.max_workers
        self._settings = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler)
        self._max_nodes_per_scaleup = self._settings.max_nodes_per_scaleup
        self._backoff = backoff
        self._expanders = Expanders(cluster)
        self.last_choice: ScaleUpChoice | None = None

    def for_pods(self, pods: PodCounts, snapshot: Snapshot, now: int) -> list[Launch]:
        headroom = {group: self.headroom([group], snapshot) for group in snapshot.target_sizes}
        open_groups = [
            group for group, (room, _) in headroom.items() if room > 0 and not self._backoff.is_backed_off(group, now)
        ]
        options, sharing = [], {}
        for group in open_groups:
            found = []
            for template in snapshot.templates[group]:
                sharing[template] = [group, *self._similar(template, open_groups, pods, snapshot)]
                room, _ = self.headroom(sharing[template], snapshot)
                found.append(estimate(pods, template, room, self._space, snapshot.checker))
            options.append([option for option in found if option])
        if not (by_group := {each[0].group: each for each in options if each}):
            return []
        firsts = [max(each, key=lambda option: option.pods) for each in by_group.values()]
        best, losses = self._expanders.choose(firsts, snapshot.registered_count)
        groups = sharing[best.template]
        headroom[best.group] = self.headroom(groups, snapshot)
        mark = snapshot.checker.mark() if snapshot.checker else 0
        self.last_choice = choice = ScaleUpChoice(pods, headroom, best, losses, snapshot, mark)
        passed_over = tuple(group.spec.name for group in by_group if group not in groups)
        limit = headroom[best.group][1] if best.is_capped else None
        launches = []
        shares = self._shares(groups, best.nodes, snapshot)
        for group, count in shares.items():
            snapshot.target_sizes[group] += count
            others = tuple(each.spec.name for each in shares if each is not group)
            expander = choice.deciding_expander if passed_over else None
            cause = Unschedulable(count_asks(pods), best.asks, expander, passed_over, limit, others)
            launches.append(Launch(group, count, cause, zones=_zones(by_group.get(group, ()), snapshot)))
        return launches

    def _similar(
        self, template: Template, groups: Sequence[MachinePool], pods: PodCounts, snapshot: Snapshot
    ) -> Iterator[MachinePool]:
        """The other groups that are like this one, and whose new node would take every pod that its own would."""
        if not self._settings.balance_similar_node_groups:
            return
        own, amounts = schedulable(pods, template, snapshot.checker), self._space.amounts
        for group in groups if own else ():
            if group is not template.group and are_similar(template.group.machine, group.machine, self._settings):
                others = snapshot.templates[group]
                if not self._settings.balancing_label:
                    others = [each for each in others if are_close(amounts(template.free), amounts(each.free))]
                if any(schedulable(own, each, snapshot.checker) == own for each in others):
                    yield group

    def _shares(self, groups: Sequence[MachinePool], nodes: int, snapshot: Snapshot) -> Counter[MachinePool]:
        """Each node goes to the smallest group that is below its max."""
        if len(groups) == 1:
            return Counter({groups[0]: nodes})
        shares, sizes = Counter[MachinePool](), snapshot.target_sizes
        for _ in range(nodes):
            below_max = (each for each in groups if each.spec.max is None or sizes[each] + shares[each] < each.spec.max)
            shares[min(below_max, key=lambda each: sizes[each] + shares[each])] += 1
        return shares

    def to_min(self, snapshot: Snapshot, now: int) -> Iterator[Launch]:
        for group, size in snapshot.target_sizes.items():
            count = min(group.spec.min - size, self.headroom([group], snapshot)[0])
            if count > 0 and not self._backoff.is_backed_off(group, now):
                snapshot.target_sizes[group] += count
                yield Launch(group, count, BelowMin(group.spec.min))

    def maximums_reached(self, pods: PodCounts, snapshot: Snapshot) -> PoolsAtMax | ClusterAtMax | None:
        """The maximums that leave some of the pods with no node group that could grow."""
        headroom = {group: self.headroom([group], snapshot) for group in snapshot.target_sizes}
        full = {group: limit for group, (room, limit) in headroom.items() if room <= 0}
        suited = {pod: groups for pod in pods if full and (groups := snapshot.groups_for(pod))}
        stuck = {pod: pods[pod] for pod, groups in suited.items() if all(group in full for group in groups)}
        wanted = {group: limit for group, limit in full.items() if any(group in suited[pod] for pod in stuck)}
        for limit in wanted.values():
            if limit.kind == "cluster_max":
                return ClusterAtMax(count_asks(stuck), limit.nodes)
        maximums = tuple((group.spec.name, limit.nodes) for group, limit in wanted.items())
        return PoolsAtMax(count_asks(stuck), maximums) if maximums else None

    def headroom(self, groups: Sequence[MachinePool], snapshot: Snapshot) -> tuple[int, Limit]:
        """How many nodes the groups may gain between them in this pass, and the limit that says so."""
        limits = []
        maximums = [group.spec.max for group in groups if group.spec.max is not None]
        if len(maximums) == len(groups):
            room = sum(maximums) - sum(snapshot.target_sizes[group] for group in groups)
            limits.append((room, Limit("pool_max", maximums[0])))
        if (most := self._max_nodes_total) is not None:
            limits.append((most - sum(snapshot.target_sizes.values()), Limit("cluster_max", most)))
        limits.append((self._max_nodes_per_scaleup, Limit("launch_limit", self._max_nodes_per_scaleup)))
        return min(limits, key=lambda entry: entry[0])


def _zones(options: Sequence[Option], snapshot: Snapshot) -> tuple[str, ...]:
    """Of a pool with a node group in each zone: the zones that serve the most pods. Empty leaves it to the cloud."""
    if not options or len(snapshot.templates[options[0].group]) == 1:
        return ()
    best = max(options, key=lambda option: option.pods)
    return tuple(option.template.labels[ZONE] for option in options if option.held == best.held)
