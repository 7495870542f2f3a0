"""Writes KubeRay's worker groups."""

from .worker_groups import RayClusterFile

__all__ = ["RayClusterFile"]
