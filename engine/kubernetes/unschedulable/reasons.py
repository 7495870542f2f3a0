"""The placement rules that keep a pod pending, as data."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from ...scenario.model.near_misses import NearToleration, Unmatched
from ...simulation.causes import Amounts
from ...simulation.reasons.pending import ShutOut, Tally
from ...simulation.state import Node
from ..checker import Rule

_MOST_NAMED = 20


class Nodes(NamedTuple):
    names: tuple[str, ...]
    """Only the first of them."""
    number: int

    @classmethod
    def of(cls, nodes: Sequence[Node]) -> Self:
        return cls(tuple(node.name for node in nodes[:_MOST_NAMED]), len(nodes))


class Exclusion(NamedTuple):
    """The nodes on which the same rule is the first to fail."""

    rule: Rule
    what: tuple[str, ...]
    """The taints, the selector's expressions, the port, the resources or the topology key."""
    nodes: Nodes


class NodesRuledOut(Tally, frozen=True):
    exclusions: tuple[Exclusion, ...]
    """The largest first. Each node that has joined the cluster is in one."""
    event: str = ""
    """The scheduler's FailedScheduling message, if it writes one."""


class Cordoned(ShutOut, frozen=True):
    """Only their cordon keeps the pod off these nodes."""

    code = "cordoned"
    rank = 70
    nodes: Nodes
    are_empty: bool


class DeviceMissing(ShutOut, frozen=True):
    """The nodes advertise less of a device than their instance type has, and too little for the pod."""

    code = "device_missing"
    rank = 71
    nodes: Nodes
    instance_type: str
    fitted: Amounts
    advertised: Amounts


class UntoleratedTaint(ShutOut, frozen=True):
    """Only these taints keep the pod off these nodes."""

    code = "untolerated_taint"
    rank = 72
    nodes: Nodes
    taints: tuple[str, ...]
    near_tolerations: tuple[NearToleration, ...]


class PortTaken(ShutOut, frozen=True):
    code = "host_port"
    rank = 73
    port: str
    holders: tuple[str, ...]
    nodes: Nodes


class NoTopologyKey(ShutOut, frozen=True):
    code = "topology_spread"
    rank = 74
    key: str
    nodes: Nodes
    unmatched: tuple[Unmatched, ...]
    """Set if no node has the key."""


class Skewed(ShutOut, frozen=True):
    code = "topology_spread"
    rank = 74
    key: str
    max_skew: int
    pods: tuple[tuple[str, int], ...]
    """The matching pods of each domain, the fullest first."""
    open_domains: tuple[str, ...]
    """Those in which one more pod would stay within the skew."""
    exclusions: tuple[Exclusion, ...]
    """What shuts the pod out of their nodes."""
    min_domains: int | None = None
    """Set if there are fewer domains than this."""


class NoCompany(ShutOut, frozen=True):
    code = "pod_affinity"
    rank = 75
    key: str
    selectors: tuple[str, ...]
    """Those of all its required terms, which one pod must match together."""
    namespaces: tuple[str, ...]
    jobs: tuple[str, ...]
    """The jobs that match, whether or not they run."""
    some_run: bool
    domains: tuple[str, ...]
    """Those in which a matching pod runs."""
    exclusions: tuple[Exclusion, ...]
    """What shuts the pod out of their nodes."""
    unmatched: tuple[Unmatched, ...] = ()
    """The expressions that no job in those namespaces satisfies."""


class Repelled(ShutOut, frozen=True):
    code = "pod_anti_affinity"
    rank = 76
    key: str
    jobs: tuple[str, ...]
    """Those whose pods are in the way."""
    is_own: bool
    """The term is the pending pod's. Otherwise it belongs to those jobs."""
    domains: tuple[str, ...]
    nodes: Nodes


class NoPodSlot(ShutOut, frozen=True):
    """The nodes have room for all that the pod requests, but run as many pods as they allow."""

    code = "pod_slots"
    rank = 77
    nodes: Nodes
    slots: tuple[int, ...]
    """Each limit once, in rising order."""
