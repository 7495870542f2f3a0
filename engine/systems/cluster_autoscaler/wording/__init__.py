"""Cluster Autoscaler's causes and reasons, put into words."""

from ....analysis.wording.describing import SystemWording
from ....kubernetes.wording import describe_kubernetes_reason
from . import causes, reasons


class ClusterAutoscalerWording(SystemWording):
    describers = (*causes.DESCRIBERS, *reasons.DESCRIBERS, describe_kubernetes_reason)
