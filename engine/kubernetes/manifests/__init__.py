"""Readers for Kubernetes' own objects: workloads, nodes and PriorityClasses, and for SparkApplications."""

from . import cluster, spark, workloads

READERS = (*workloads.READERS, spark.READER, *cluster.READERS)
