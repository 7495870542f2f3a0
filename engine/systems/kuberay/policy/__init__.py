"""KubeRay's operator, and Ray's autoscaler as it runs in a head pod. docs/models/kuberay.md gives the rules."""

from .operator import RayClusterOperator

__all__ = ["RayClusterOperator"]
