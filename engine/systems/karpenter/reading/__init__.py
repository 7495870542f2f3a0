"""Readers for Karpenter's objects."""
