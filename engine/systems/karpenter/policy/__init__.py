"""Karpenter with its AWS provider. docs/models/karpenter.md gives the rules."""

from .autoscaler import Karpenter

__all__ = ["Karpenter"]
