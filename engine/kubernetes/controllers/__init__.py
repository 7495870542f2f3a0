"""Kubernetes' workload controllers, with what stands between them and the scheduler: quotas and the kubelet."""

from .manager import start_controllers

__all__ = ["start_controllers"]
