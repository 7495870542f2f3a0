"""Kubernetes Cluster Autoscaler. docs/models/cluster-autoscaler.md gives the rules."""

from .autoscaler import ClusterAutoscaler

__all__ = ["ClusterAutoscaler"]
