"""A node group's template: the node that Cluster Autoscaler expects to get when it grows the group."""

from collections.abc import Mapping
from dataclasses import dataclass

from ....kubernetes.checker import PlacementChecker
from ....kubernetes.daemon_sets import DaemonSets
from ....kubernetes.placement_rules import NodeInfo, new_node_pools
from ....kubernetes.pods import Pod
from ....kubernetes.topology import PlannedNode, Site
from ....scenario.model.pods import ZONE
from ....simulation.cluster import Cluster
from ....simulation.state import JobState, MachinePool, Node, NodeKind, NodeState
from ....simulation.vectors import Vector, fits, minus
from ..settings import NodeGroupSettings

_NAME = "(template)"


@dataclass(frozen=True, slots=True, eq=False)
class Template:
    group: MachinePool
    labels: Mapping[str, str]
    """Those beyond the group's own: its zone, if the group has a list of them."""
    kind: NodeKind
    daemons: tuple[JobState, ...]
    free: Vector
    """What its DaemonSets' pods leave."""

    def suits(self, pod: Pod) -> bool:
        """Whether it takes the pod, unless a rule about other pods shuts that out."""
        return self.group in new_node_pools(pod) and pod.shape.fits(self.kind, self.free)

    def plan(self, checker: PlacementChecker) -> NodeInfo:
        """Adds a copy to the checker's cluster."""
        site = checker.plan_node(self.group, self.labels)
        self.join(site, checker)
        return NodeInfo(self.group, self.free, site=site)

    def site(self, cluster: Cluster, name: str) -> PlannedNode:
        return PlannedNode(self.kind, cluster.labels_of(self.group, name, self.labels), self.group.expected)

    def join(self, site: Site, checker: PlacementChecker) -> None:
        checker.add_node(site)
        for job in self.daemons:
            checker.add_pods(job, site)


class Templates:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._daemon_sets = DaemonSets(cluster)
        self._made: dict[tuple[MachinePool, str, tuple[JobState, ...]], Template] = {}

    def of_groups(self) -> dict[MachinePool, list[Template]]:
        """A pool that stands for a node group in each zone has a template for each. Any other has one."""
        existing = self._daemon_sets.existing()
        return {
            group: [self._template(group, zone, existing) for zone in self._zones(group)]
            for group in self._cluster.pools.values()
        }

    def _zones(self, group: MachinePool) -> tuple[str, ...]:
        spec = group.spec
        if not spec.zones or ZONE in spec.labels:
            return ("",)
        if len(spec.zones) == 1 or NodeGroupSettings.of(spec).group_per_zone:
            return spec.zones
        ready = (node for node in self._cluster.nodes_of(spec.name) if node.state is NodeState.READY)
        sample = min(ready, key=_age, default=None)
        return (sample.labels.get(ZONE, spec.zones[0]) if sample else spec.zones[0],)

    def _template(self, group: MachinePool, zone: str, existing: tuple[JobState, ...]) -> Template:
        if (key := (group, zone, existing)) not in self._made:
            own, taints = {ZONE: zone} if zone else {}, group.spec.taints
            labels = self._cluster.labels_of(group, _NAME, own)
            daemons, free = [], group.expected
            for job in self._daemon_sets.on_new_node(labels, taints):
                if fits(job.shape.amounts, free):
                    daemons.append(job)
                    free = minus(free, job.shape.amounts)
            kind = self._cluster.kinds.of(group, _NAME, labels, taints)
            self._made[key] = Template(group, own, kind, tuple(daemons), free)
        return self._made[key]


def _age(node: Node) -> tuple[int, int]:
    return node.launched_at, node.order
