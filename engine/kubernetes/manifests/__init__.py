"""Kubernetes objects: workloads, nodes, and what decides their pods' queue and priority."""

from . import cluster, spark, workloads
from .applications import join_applications
from .pods import identity

__all__ = ["KUBERNETES", "identity", "join_applications"]

KUBERNETES = (*workloads.READERS, spark.READER, *cluster.READERS)
