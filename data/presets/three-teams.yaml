format: 1
name: Three teams share GPUs for a day
question: Research fills every GPU it can get. Do serving and analytics still get theirs, and what does the day cost?
description: >-
  As work arrives, Cluster Autoscaler adds large nodes and then small ones, up to 80 GPUs. When serving or analytics
  finds no room, YuniKorn preempts pods of a team that is over its guarantee, usually research. At 17h all three teams
  are busy, and each holds exactly its guarantee. By night the backlog has cleared, and one node is left.
duration: 24h

sliders:
  - path: scheduler.queues[root.serving].guaranteed.gpu
    label: GPUs guaranteed to serving
    values: [0, 8, 16, 24, 32, 40]
  - path: pools[large].max
    label: Most 8-GPU nodes
    values: [4, 6, 8, 10, 12, 14]

pools:
  - name: large
    resources: {cpu: 96, memory: 768Gi, gpu: 8}
    min: 1
    max: 8
    boot_time: 6m
    price_per_hour: 32
    priority: 1
  - name: small
    resources: {cpu: 48, memory: 384Gi, gpu: 4}
    max: 4
    boot_time: 4m
    price_per_hour: 17

autoscaler:
  kind: cluster-autoscaler
  expander: priority

scheduler:
  kind: yunikorn
  node_sort: binpacking
  queues:
    - {path: root.research, guaranteed: {gpu: 24}, max: {gpu: 72}}
    - {path: root.serving, guaranteed: {gpu: 40}, max: {gpu: 56}}
    - {path: root.analytics, guaranteed: {gpu: 16}, max: {gpu: 32}}

jobs:
  - name: overnight-training
    queue: root.research
    at: 20m
    count: 40
    resources: {cpu: 24, memory: 192Gi, gpu: 2}
    runtime: {distribution: uniform, min: 90m, max: 120m}
    safe_to_evict: false
  - name: morning-experiments
    queue: root.research
    at: 7h45m
    count: 17
    resources: {cpu: 24, memory: 192Gi, gpu: 2}
    runtime: {distribution: uniform, min: 80m, max: 120m}
    repeat: {every: 45m, times: 4}
    safe_to_evict: false
  - name: afternoon-experiments
    queue: root.research
    at: 14h45m
    count: 18
    resources: {cpu: 24, memory: 192Gi, gpu: 2}
    runtime: {distribution: uniform, min: 80m, max: 120m}
    repeat: {every: 45m, times: 3}
    safe_to_evict: false
  - name: always-on
    queue: root.serving
    count: 4
    resources: {cpu: 24, memory: 192Gi, gpu: 2}
  - name: daytime-traffic
    queue: root.serving
    at: 7h
    count: 4
    resources: {cpu: 24, memory: 192Gi, gpu: 2}
    runtime: 14h
    safe_to_evict: false
  - name: rush-hour
    queue: root.serving
    at: 9h
    count: 12
    resources: {cpu: 24, memory: 192Gi, gpu: 2}
    runtime: 90m
    repeat: {every: 8h, times: 2}
  - name: reports
    queue: root.analytics
    at: 1h10m
    count: 16
    resources: {cpu: 24, memory: 192Gi, gpu: 2}
    runtime: 70m
    repeat: {every: 5h, times: 4}
    safe_to_evict: false

expect:
  - at: 1h
    pools: {large: {ready: 8}, small: {ready: 4}}
    queues: {root.research: {allocated: {gpu: 72}, pending: 4}}
  - at: 17h05m
    queues:
      root.research: {allocated: {gpu: 24}}
      root.serving: {allocated: {gpu: 40}}
      root.analytics: {allocated: {gpu: 16}}
  - at: 24h
    pools: {large: {ready: 1}, small: {ready: 0}}
    queues: {root: {pending: 0}}
