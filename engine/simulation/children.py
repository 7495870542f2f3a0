"""The role that joins a child cluster to its parent."""

from typing import Protocol, runtime_checkable

from .control_plane import ControlPlane
from .nodes import NodeProvider
from .policies import NodeAutoscaler
from .reasons import Reason
from .reasons.layers import NotSubmitted
from .state import Ask, MachinePool, Node


@runtime_checkable
class Operator(NodeProvider, Protocol):
    """The provider of a child's nodes, each of which is a pod that it keeps in the parent.

    It is built from the `Child`, the parent's `ControlPlane` and the child's `NodeLifecycle`. A cluster's policies are
    asked only at the instants on its agenda, so the operator puts each change that it makes on that.
    """

    @property
    def autoscaler(self) -> NodeAutoscaler | None: ...

    @property
    def head_is_up(self) -> bool:
        """Until it is, no worker joins and the autoscaler makes no pass."""

    def start(self, plane: ControlPlane) -> None:
        """Called once, with the child's control plane, before the first step."""

    def pod_of(self, node: Node) -> Ask | None:
        """None while the node is only a request."""

    def node_of(self, pod: Ask) -> Node | None: ...

    def why_no_pod(self, pool: MachinePool | None) -> Reason:
        """For a pool with a node that is only a request, for a head that is missing, or else for the submitter."""

    def why_not_submitted(self) -> NotSubmitted | None:
        """What keeps the child's work from arriving at all, if anything does."""
