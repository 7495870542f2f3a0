"""The cluster as Cluster Autoscaler sees it in one pass: the room on each node, and the size of each node group."""

from collections.abc import Collection, Iterator
from functools import reduce
from itertools import chain

from ....kubernetes.checker import PlacementChecker
from ....kubernetes.packing import Trial, fill_nodes
from ....kubernetes.placement_rules import ExistingNode
from ....kubernetes.pods import Pod, PodCounts
from ....scenario.model.pods import ZONE
from ....simulation.cluster import Cluster
from ....simulation.state import JobState, MachinePool, Node, NodeState
from ....simulation.vectors import Vector, fits, plus, times
from .estimator import largest_first
from .pods import PodLister
from .templates import Template, Templates

# Looking a member up on its enum is slow enough to show in a pass over 1,000 nodes.
READY, BOOTING = NodeState.READY, NodeState.BOOTING


class Snapshot:
    """A node group is known by the machine that it launches. Its listed nodes may have other machines."""

    def __init__(self, cluster: Cluster, pods: PodLister, templates: Templates, removed: Collection[Node]) -> None:
        """Expendable pods are left out, so the room that they hold counts as free."""
        self.cluster = cluster
        self.checker = PlacementChecker(cluster, pods.rules) if pods.rules else None
        """None if no job has a rule about other pods."""
        self.templates = templates.of_groups()
        self.target_sizes: dict[MachinePool, int] = {}
        """Booting and draining nodes count, and so do those that this pass has launched."""
        self.ready: dict[MachinePool, list[ExistingNode]] = {}
        self.draining: list[Node] = []
        expendable = pods.expendable
        launches: dict[tuple[int, int], list[ExistingNode]] = {}
        for name, group in cluster.pools.items():
            nodes = [node for node in cluster.nodes_of(name) if node not in removed]
            self.target_sizes[group] = len(nodes)
            self.ready[group] = [
                ExistingNode(node, _free_without(node, expendable) if expendable else node.free)
                for node in nodes
                if node.state is READY
            ]
            for node in nodes if len(self.ready[group]) < len(nodes) else ():
                if node.state is BOOTING:
                    launches.setdefault((node.launched_at, group.index), []).append(self._upcoming(node))
                elif node.state is not READY:
                    self.draining.append(node)
        self.upcoming = [launches[launch] for launch in sorted(launches)]
        """The booting nodes of each launch, oldest first. In this order, pods find the nodes bought for them."""
        if self.checker:
            for ask in (ask for job in expendable for ask in job.asks if ask.node):
                self.checker.remove_ask(ask)

    def _upcoming(self, node: Node) -> ExistingNode:
        """Until it joins, a node is taken for a copy of its template, even if the cloud put it in another zone."""
        templates, zone = self.templates[node.pool], node.labels.get(ZONE)
        template = next((each for each in templates if each.labels.get(ZONE, zone) == zone), None)
        info = ExistingNode(node, (template or templates[0]).free)
        if template is None:
            template = templates[0]
            info.site = template.site(self.cluster, node.name)
        if self.checker and info.site:
            template.join(info.site, self.checker)
        return info

    def group_of(self, node: Node) -> MachinePool:
        return self.cluster.pools[node.pool.spec.name]

    def templates_for(self, pod: Pod) -> Iterator[Template]:
        """Those whose labels, taints and room suit the pod."""
        return (each for group in pod.shape.expected_pools for each in self.templates[group] if each.suits(pod))

    def groups_for(self, pod: Pod) -> list[MachinePool]:
        return list(dict.fromkeys(each.group for each in self.templates_for(pod)))

    @property
    def registered_count(self) -> int:
        """The number of nodes that Kubernetes knows of."""
        return sum(map(len, self.ready.values())) + len(self.draining)

    def place(self, pods: PodCounts) -> PodCounts:
        """Put pods on the ready nodes, then on the upcoming ones. Returns the pods that fit on neither."""
        batches = (*self.ready.values(), *self.upcoming)
        for nodes in batches:
            if pods and nodes:
                group = self.group_of(nodes[0].node)
                machines = self.cluster.machine_pools[group.spec.name]
                matching = (pod for pod in pods if not pod.shape.matching_pools.isdisjoint(machines))
                pods = fill_nodes(pods, largest_first(matching, group, self.cluster.space), nodes, self.checker)
        # The pods that were just placed can open a node that refused these.
        for pod in [pod for pod in pods if pod.rules.spread or pod.rules.affinity]:
            trial = Trial(self.checker)
            left = pods[pod] - sum(trial.place(pod, pods[pod], chain(*batches)).values())
            trial.commit()
            pods = {each: count for each, count in (pods | {pod: left}).items() if count}
        return pods


def needs_expendable_room(info: ExistingNode) -> bool:
    """Whether the pods that this pass put on the node fit only because its expendable pods were left out."""
    if not (info.added and info.running):
        return False
    added = reduce(plus, (times(pod.shape.amounts, count) for pod, count in info.added))
    return not fits(added, tuple(max(amount, 0) for amount in info.node.free))


def _free_without(node: Node, expendable: Collection[JobState]) -> Vector:
    return reduce(plus, [ask.shape.amounts for ask in node.asks if ask.job in expendable], node.free)
