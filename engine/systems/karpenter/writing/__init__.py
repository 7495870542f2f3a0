"""Writes Karpenter's NodePools."""

from .node_pools import NodePoolEquivalents, NodePoolFile

__all__ = ["NodePoolEquivalents", "NodePoolFile"]
