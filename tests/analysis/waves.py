"""A scenario with figures that are easy to follow, for the tests of what shows a run."""

# root.a waits until 1m30s, and then gains a GPU on each node every 30s: 30, 60, 90 and 100 by 3m30s.
WAVES = """
name: Waves
duration: 5m
sliders: [{path: "scheduler.queues[root.a].guaranteed.gpu", label: Guarantee, values: [50, 75, 100, 150]}]
pools: [{name: gpu, resources: {cpu: 64, gpu: 10}, initial: 30, boot_time: 1m, price_per_hour: 32}]
scheduler:
  queues:
    - {path: root.a, guaranteed: {gpu: 100}, max: {gpu: 300}}
    - {path: root.b, max: {gpu: 300}}
jobs:
  - {name: filler, queue: root.b, count: 600, resources: {cpu: 1, gpu: 1}, grace_period: 30s}
  - {name: owner, queue: root.a, at: 1m, count: 100, resources: {cpu: 1, gpu: 1}}
"""
