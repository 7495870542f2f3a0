"""Follows a cluster and appends to its recording. Nothing else in Scalescope connects to a cluster."""
