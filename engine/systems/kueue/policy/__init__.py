"""Kueue's scheduler: queues, flavors, quota, preemption and the wait for ready pods."""
