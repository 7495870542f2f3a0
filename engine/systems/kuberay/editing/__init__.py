"""Editing RayClusters and RayJobs: what a new one starts as, and their forms."""

from .entries import KubeRayChildEditing, KubeRayEditing
from .forms import KubeRayForms

__all__ = ["KubeRayChildEditing", "KubeRayEditing", "KubeRayForms"]
