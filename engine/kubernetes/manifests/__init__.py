"""Readers for Kubernetes' own objects, such as workloads, nodes and budgets, and for SparkApplications."""

from . import cluster, namespaces, spark, workloads

READERS = (*workloads.READERS, spark.READER, *cluster.READERS, *namespaces.READERS)
