format: 1
name: Three teams share GPUs for a day
question: Research fills every GPU it can get. Do serving and analytics still get theirs, and what does the day cost?
description: >-
  Cluster Autoscaler buys nodes as work arrives, up to each pool's max. Once the cluster is full, YuniKorn preempts
  research so that the other teams reach their guarantees. At night, nodes go again.
duration: 24h

sliders:
  - path: scheduler.queues[root.serving].guaranteed.gpu
    label: GPUs guaranteed to serving
    values: [0, 8, 16, 24, 32, 40, 48]
  - path: pools[large].max
    label: Most 8-GPU nodes
    values: [4, 6, 8, 10, 12, 16]

pools:
  - name: large
    resources: {cpu: 96, memory: 768Gi, gpu: 8}
    min: 1
    max: 8
    boot_time: 6m
    price_per_hour: 32
  - name: small
    resources: {cpu: 48, memory: 384Gi, gpu: 4}
    max: 4
    boot_time: 4m
    price_per_hour: 17

autoscaler:
  kind: cluster-autoscaler

scheduler:
  kind: yunikorn
  node_sort: binpacking
  queues:
    - {path: root.research, guaranteed: {gpu: 16}, max: {gpu: 72}}
    - {path: root.serving, guaranteed: {gpu: 32}, max: {gpu: 48}}
    - {path: root.analytics, guaranteed: {gpu: 16}, max: {gpu: 24}}

jobs:
  - name: experiments
    queue: root.research
    count: 6
    resources: {cpu: 16, memory: 128Gi, gpu: 2}
    runtime: {distribution: lognormal, mean: 90m, stddev: 30m, per: submission}
    repeat: {every: 40m, pattern: daily, peak: 11h, swing: 0.9}
    grace_period: 30s
  - name: replicas
    queue: root.serving
    count: 3
    resources: {cpu: 16, memory: 128Gi, gpu: 2}
    runtime: {distribution: uniform, min: 45m, max: 75m, per: submission}
    repeat: {every: 20m, pattern: daily, peak: 14h}
    grace_period: 30s
  - name: spark-driver
    queue: root.analytics
    application: report
    at: 1h
    resources: {cpu: 4, memory: 16Gi}
    runtime: 50m
    repeat: {every: 3h}
  - name: spark-executors
    queue: root.analytics
    application: report
    at: 1h
    count: 7
    resources: {cpu: 16, memory: 128Gi, gpu: 2}
    runtime: 50m
    repeat: {every: 3h}
