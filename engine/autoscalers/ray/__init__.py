"""Ray's autoscaler. docs/models/ray.md gives the rules."""

from .v2 import RayAutoscalerV2

__all__ = ["RayAutoscalerV2"]
