"""Importing this registers the wording of every system's causes and reasons."""

from . import (  # noqa: F401
    actions,
    applications,
    cluster_autoscaler,
    general,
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
