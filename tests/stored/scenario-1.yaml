# Saved in format 1. Every later release must open this file, so it is never edited.
format: 1
name: Stored in format 1 · équipe
question: Does vision get its guarantee?
description: Search fills the pool, and vision takes its share back.
seed: 7
duration: 30m
pools:
- name: gpu
  resources: {cpu: 16, memory: 64Gi, gpu: 4}
  min: 1
  max: 3
  boot_time: 1m30s
  price_per_hour: 6.0
  labels: {zone: a}
autoscaler: {kind: cluster-autoscaler}
scheduler:
  queues:
  - path: root.vision
    guaranteed: {gpu: 4}
    properties: {preemption.delay: 10s}
  - path: root.search
    max: {gpu: 12}
jobs:
- name: index
  queue: root.search
  count: 14
  resources: {cpu: 0.5, gpu: 1}
- name: train
  queue: root.vision
  at: 5m
  count: 4
  resources: {gpu: 1}
  runtime: 10m
actions:
- {at: 20m, do: cancel, job: index}
stand_ins: {'pools[gpu].boot_time': 8139fd35, 'jobs[train]': bdba72ec}
