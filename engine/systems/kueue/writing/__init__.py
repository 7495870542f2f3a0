"""Writes Kueue's objects and Configuration, and its labels on workloads."""

from .file import KueueFile
from .pods import KueuePodWriter

__all__ = ["KueueFile", "KueuePodWriter"]
