"""Readers for Kubernetes' own objects, such as workloads, nodes and budgets, and for Spark and training."""

from . import cluster, namespaces, spark, training, workloads

READERS = (*workloads.READERS, spark.READER, *training.READERS, *cluster.READERS, *namespaces.READERS)
