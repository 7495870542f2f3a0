"""Karpenter with its AWS provider. docs/models/karpenter.md gives the rules."""
