"""Writes jobs, budgets and quotas as Kubernetes manifests, new or into a person's own."""

from .file import MANIFESTS

__all__ = ["MANIFESTS"]
