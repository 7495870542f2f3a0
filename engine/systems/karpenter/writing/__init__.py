"""Writes Karpenter's NodePools."""
