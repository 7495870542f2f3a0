"""Kubernetes Cluster Autoscaler. docs/models/cluster-autoscaler.md gives the rules."""
