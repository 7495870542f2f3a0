"""Kueue's answers as data.

A reason does not name the workload that it is about, so that workloads which fare alike share one.
"""
