"""Writes Karpenter's NodePools."""

from .node_pools import NodePoolEquivalents, NodePoolFile
from .pods import KarpenterPodWriter

__all__ = ["KarpenterPodWriter", "NodePoolEquivalents", "NodePoolFile"]
