format: 1
name: Four teams size their GPU guarantees
question: Four teams run Spark and Ray jobs on at most 48 GPUs. Which guarantee should each get, and what will it cost?
description: >-
  Vision and language run long Ray jobs, while ETL and analytics run short Spark jobs. Karpenter buys GPU nodes until it
  reaches its limit. After that, a team gets GPUs only by waiting, or by preempting others to reach its guarantee. Equal
  guarantees look fair, but they leave ETL waiting. To find better ones, sweep the GPU guarantees as shares of a total
  on the Compare page.

sliders:
  - path: pools[gpu].limits.gpu
    label: Most GPUs
    values: [48, 56, 64, 80, 96]
  - path: scheduler.queues[root.etl].guaranteed.gpu
    label: GPUs guaranteed to ETL
    values: [0, 4, 8, 12, 16, 20, 24]

pools:
  - name: gpu
    requirements:
      - {key: node.kubernetes.io/instance-type, values: [g5.12xlarge]}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
    limits: {gpu: 48}
    taints: [nvidia.com/gpu]
    boot_time: 3m
    consolidation_policy: WhenEmpty
    consolidate_after: 5m
  - name: drivers
    requirements:
      - {key: node.kubernetes.io/instance-type, values: [m5.2xlarge]}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
    boot_time: 1m
    consolidation_policy: WhenEmpty
    consolidate_after: 30m

autoscaler:
  kind: karpenter

scheduler:
  kind: yunikorn
  node_sort: binpacking
  queues:
    - {path: root.vision, guaranteed: {gpu: 12}}
    - {path: root.language, guaranteed: {gpu: 12}}
    - {path: root.etl, guaranteed: {gpu: 12}}
    - {path: root.analytics, guaranteed: {gpu: 12}}

jobs:
  # Ray Tune: trials start one by one, and a preempted trial runs again.
  - name: ray-tuning
    queue: root.vision
    count: 14
    resources: {cpu: 20, memory: 80Gi, gpu: 2}
    runtime: {distribution: uniform, min: 60m, max: 100m}
    repeat: {every: 2h, times: 4}
    tolerations: [nvidia.com/gpu]
  # Ray Train: the head and its workers start together.
  - name: ray-head
    queue: root.language
    application: fine-tuning
    driver: true
    preemptible: false
    at: 20m
    resources: {cpu: 2, memory: 8Gi}
    runtime: 100m
    repeat: {every: 2h, times: 4}
  - name: ray-workers
    queue: root.language
    application: fine-tuning
    at: 20m
    count: 4
    resources: {cpu: 20, memory: 80Gi, gpu: 2}
    runtime: 100m
    repeat: {every: 2h, times: 4}
    tolerations: [nvidia.com/gpu]
  # Spark with GPU executors.
  - name: etl-driver
    queue: root.etl
    application: etl
    driver: true
    preemptible: false
    at: 50m
    resources: {cpu: 2, memory: 8Gi}
    runtime: 30m
    repeat: {every: 90m, times: 5}
  - name: etl-executors
    queue: root.etl
    application: etl
    at: 50m
    count: 12
    resources: {cpu: 20, memory: 80Gi, gpu: 2}
    runtime: {distribution: uniform, min: 22m, max: 30m}
    repeat: {every: 90m, times: 5}
    tolerations: [nvidia.com/gpu]
  - name: query-driver
    queue: root.analytics
    application: query
    driver: true
    preemptible: false
    resources: {cpu: 2, memory: 8Gi}
    runtime: 12m
    repeat: {every: 40m, pattern: random, until: 8h}
  - name: query-executors
    queue: root.analytics
    application: query
    count: 2
    resources: {cpu: 20, memory: 80Gi, gpu: 2}
    runtime: {distribution: uniform, min: 6m, max: 12m}
    repeat: {every: 40m, pattern: random, until: 8h}
    tolerations: [nvidia.com/gpu]

expect:
  - summary:
      undone: 0
      queues:
        root.etl: {wait_p95: {min: 20m}}
