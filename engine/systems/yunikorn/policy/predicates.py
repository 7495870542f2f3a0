"""Kubernetes' rules about other pods, which the shim runs for the core. Most shapes have none, and skip all this."""

from collections.abc import Iterable

from ....kubernetes.checker import PlacementChecker, Refusal, Rule
from ....simulation.cluster import Cluster
from ....simulation.state import Ask, Node, Shape


class Predicates:
    def __init__(self, cluster: Cluster) -> None:
        self.checker = PlacementChecker(cluster)
        rules = self.checker.rules
        self.ruled = {job.shape: job for job in cluster.jobs.values() if rules.of(job).depends_on_other_pods}
        """The shapes that other pods can shut out, each with one of its jobs, all of which have the same rules."""

    def refusal(self, shape: Shape, node: Node) -> Refusal | None:
        job = self.ruled.get(shape)
        return self.checker.refusal_by_other_pods(job, node) if job else None

    def pass_on(self, shape: Shape, node: Node) -> bool:
        return shape not in self.ruled or not self.refusal(shape, node)

    def may_swap(self, placeholder: Ask) -> bool:
        """Whether a member of the gang may take the placeholder's place."""
        return placeholder.shape not in self.ruled or self._pass_without(placeholder.shape, [placeholder])

    def pass_after_preempting(self, shape: Shape, node: Node, victims: list[Ask]) -> bool:
        """The shim counts the pods in each domain before it removes victims, so their going frees only host ports."""
        if shape not in self.ruled:
            return True
        rules = {each.rule for each in self.checker.refusals(self.ruled[shape], node)} - {Rule.RESOURCES}
        return not rules or (rules == {Rule.HOST_PORT} and bool(victims) and self._pass_without(shape, victims))

    def _pass_without(self, shape: Shape, neighbours: list[Ask]) -> bool:
        """The neighbours are all on the node in question."""
        assert neighbours[0].node, "they are placed"
        with self.checker.trial():
            for ask in neighbours:
                self.checker.remove_ask(ask)
            return self.pass_on(shape, neighbours[0].node)

    def swayed_by(self, ask: Ask, shapes: Iterable[Shape]) -> list[Shape]:
        """Those of the shapes whose rules count the ask, so that its coming or going bears on other nodes too."""
        rules = self.checker.rules
        return [shape for shape in shapes if rules.of(self.ruled[shape]).counts(ask.job)]
