"""Explains why Cluster Autoscaler keeps a node group's nodes, by running a scale-down without acting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....kubernetes.pods import Pod
from ....kubernetes.reasons import kept_alike
from ....notation.durations import TICKS_PER_SECOND
from ....simulation.common_reasons import busy
from ....simulation.reasons import NodeReason
from ....simulation.reasons.still_up import NeededByPending, PoolMin
from ....simulation.state import JobState, MachinePool, Node
from ....simulation.vectors import fits
from ..reasons import AboveThreshold, RemovalLimit, ScaleDownDelay, ScaleDownDisabled, ScaleDownOff, UnneededTimer
from ..settings import ClusterAutoscalerSettings
from .pods import PodLister
from .scale_down import ScaleDown, above_min
from .snapshot import Snapshot
from .unneeded_nodes import Unneeded, Unremovable


@dataclass
class WhyUp:
    settings: ClusterAutoscalerSettings
    pods: PodLister
    scale_down: ScaleDown
    snapshot: Snapshot
    """The pending pods that need no new node have been put on its nodes."""
    now: int

    def reasons(self, nodes: Sequence[Node], pending: Sequence[tuple[JobState, Pod, int]]) -> Iterator[NodeReason]:
        group, asked_about = self.snapshot.group_of(nodes[0]), set(nodes)
        # Simulating removals moves pods from node to node, so the pending pods are read first.
        pending_on = {info.node: info.added for info in self.snapshot.ready[group]}
        verdicts = list(self.scale_down.unneeded.categorize(self.snapshot, self.now))
        unneeded = [each for each in verdicts if isinstance(each, Unneeded)]
        unneeded_nodes = {each.node for each in unneeded}
        needed = [node for node in nodes if node not in unneeded_nodes]

        yield from busy(node for node in needed if self.pods.to_move(node.asks))
        if promised := [node for node in needed if pending_on[node]]:
            pods = {pod for node in promised for pod, _ in pending_on[node]}
            jobs = dict.fromkeys(job.spec.name for job, pod, _ in pending if pod in pods)
            yield NodeReason(promised, NeededByPending(tuple(jobs)))
        if not self.settings.scale_down_enabled:
            yield NodeReason(nodes, ScaleDownOff())
        elif self.snapshot.target_sizes[group] <= group.spec.min:
            yield NodeReason(nodes, PoolMin(group.spec.name, group.spec.min))
        else:
            underutilised = {each.node for each in verdicts}
            is_disabled = self.scale_down.unneeded.is_disabled
            if disabled := list(filter(is_disabled, nodes)):
                yield NodeReason(disabled, ScaleDownDisabled(group.spec.name))
            used = [node for node in nodes if node not in underutilised and not is_disabled(node)]
            yield from self._above_threshold(group, used)
            stuck = (each for each in verdicts if isinstance(each, Unremovable) and each.node in asked_about)
            yield from kept_alike((each.node, reason) for each in stuck for reason in each.reasons)
            yield from self._why_not_yet(group, unneeded, asked_about)

    def _above_threshold(self, group: MachinePool, nodes: list[Node]) -> Iterator[NodeReason]:
        """Utilisation includes the pods that the pass expects to come, such as those of a draining node."""
        asked_about = set(nodes)
        infos = (info for info in self.snapshot.ready[group] if info.node in asked_about)
        judged = ((self.scale_down.unneeded.utilization(info.node), info.free) for info in infos)
        shares = [
            (*each.highest(free), each.threshold) for each, free in judged if not fits(each.free_at_threshold, free)
        ]
        if shares:
            resource, most, threshold = max(shares, key=lambda entry: entry[1])
            least = min(share for _, share, _ in shares)
            yield NodeReason(nodes, AboveThreshold(resource or "", threshold, least, most))

    def _why_not_yet(
        self, group: MachinePool, unneeded: list[Unneeded], asked_about: set[Node]
    ) -> Iterator[NodeReason]:
        scale_down, settings, now, since = self.scale_down, self.settings, self.now, self.scale_down.unneeded.since
        # The nodes whose timers run out first are the ones that the min lets go.
        removable = above_min(sorted(unneeded, key=lambda each: since.get(each.node, now)), self.snapshot)
        due = [each for each in removable if scale_down.is_unneeded_long_enough(each.node, now)]

        def nodes_in(candidates: list[Unneeded], excluding: Sequence[Unneeded] = ()) -> list[Node]:
            wanted = asked_about.difference(each.node for each in excluding)
            return [each.node for each in candidates if each.node in wanted]

        yield NodeReason(nodes_in(unneeded, excluding=removable), PoolMin(group.spec.name, group.spec.min))
        if too_early := nodes_in(removable, excluding=due):
            waited = [(now - since.get(node, now)) / TICKS_PER_SECOND for node in too_early]
            timeout, setting = settings.scale_down_unneeded_time, "autoscaler.scale_down_unneeded_time"
            yield NodeReason(too_early, UnneededTimer(group.spec.name, timeout, setting, min(waited), max(waited)))
        if (cooldown := scale_down.cooldown(len(due), now)) and cooldown.delay:
            yield NodeReason(nodes_in(removable), ScaleDownDelay(cooldown.after, cooldown.delay, cooldown.until))
        else:
            limits = RemovalLimit(settings.max_scale_down_parallelism, settings.max_drain_parallelism)
            yield NodeReason(nodes_in(due, excluding=scale_down.within_parallelism(due)), limits)
