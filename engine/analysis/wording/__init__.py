"""The one place where causes become words, with a module for each system."""

from . import (  # noqa: F401  (each registers its causes)
    cluster_autoscaler,
    karpenter,
    ray,
    ray_standard,
    vertex,
    why_asks,
    why_cluster_autoscaler,
    why_karpenter,
    why_kubernetes,
    why_nodes,
    why_ray,
    why_schedulers,
    yunikorn,
)
from .general import describe_action
from .phrases import because, counted

__all__ = ["because", "counted", "describe_action"]
