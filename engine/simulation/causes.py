"""Why something happened, as data. Each policy adds its own causes; `analysis.wording` words them all.

Causes speak the scenario's language: names, seconds, cores and bytes.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Cause:
    pass


@dataclass(frozen=True, slots=True)
class AtStart(Cause):
    """The node is one of the scenario's initial nodes."""


@dataclass(frozen=True, slots=True)
class Resized(Cause):
    """A `scale` action."""

    to: int


@dataclass(frozen=True, slots=True)
class NodeFailed(Cause):
    """A `fail_node` action."""


@dataclass(frozen=True, slots=True)
class NoSuchNode(Cause):
    """A `fail_node` action named a node that was not up."""

    node: str
