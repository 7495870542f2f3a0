"""What a kubelet checks before it starts a pod that no scheduler has placed."""

from ...notation.taints import NO_EXECUTE, parse_taint
from ...simulation.cluster import Cluster
from ...simulation.common_reasons import amounts_at
from ...simulation.reasons.not_created import KubeletRejects
from ...simulation.state import JobState, Node
from ..checker import PlacementChecker, Rule
from ..pod_rules import RuleBook, is_tried


class Kubelet:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._rules = RuleBook(cluster)

    def refusal(self, job: JobState, node: Node) -> KubeletRejects | None:
        """Cordons, NoSchedule taints, spread constraints and pod affinity mean nothing to it."""
        names = job.spec.name, node.name
        for rule, what in PlacementChecker(self._cluster, self._rules).refusals(job, node):
            if rule is Rule.RESOURCES:
                short = self._cluster.space.positions(*what)
                free = tuple(max(amount, 0) for amount in node.free)
                asked, left = (amounts_at(self._cluster, each, short) for each in (job.shape.amounts, free))
                return KubeletRejects(*names, asked, left)
            is_evicting = rule is Rule.TAINT and any(parse_taint(taint).effect == NO_EXECUTE for taint in what)
            if is_evicting or rule in (Rule.NODE_AFFINITY, Rule.HOST_PORT):
                return KubeletRejects(*names, rule=rule.value)
        return None

    def starts_with_node(self, job: JobState, node: Node) -> bool:
        """Whether the scheduler would place a DaemonSet's pod there, on a node that no other work has reached yet."""
        return is_tried(job) and not PlacementChecker(self._cluster, self._rules).refusal(job, node)
