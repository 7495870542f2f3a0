"""Writes the Ray cluster launcher's YAML."""

from .clusters import RayEquivalents
from .launcher import LauncherFile

__all__ = ["LauncherFile", "RayEquivalents"]
