format: 1
name: Karpenter tidies up after a burst
question: >-
  The batch is over, but a few small pods still run on every large node. When are the large nodes removed, and how many
  pods restart?
description: >-
  Karpenter buys the cheapest machine that holds each batch of pods, and web pods fill the gaps. When the batch jobs
  end, it consolidates: it evicts the web pods so that they move to fewer, cheaper nodes, as fast as its disruption
  budget allows. Each eviction restarts a pod. Waiting longer before consolidating costs more money, but evicts fewer
  pods.
duration: 3h

sliders:
  - path: pools[general].consolidate_after
    label: Consolidate after
    values: [0s, 1m, 5m, 15m, 30m, never]
  - path: pools[general].consolidation_policy
    label: What is consolidated
    values: [WhenEmpty, Balanced, WhenEmptyOrUnderutilized]

pools:
  - name: general
    requirements:
      - {key: karpenter.k8s.aws/instance-family, values: [m5, c5]}
      - {key: karpenter.k8s.aws/instance-cpu, operator: Lte, values: [36]}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
    limits: {cpu: 400}
    boot_time: 1m
    consolidate_after: 1m

autoscaler:
  kind: karpenter
  daemonset_overhead: {cpu: 200m, memory: 400Mi}

scheduler:
  kind: yunikorn
  queues:
    - {path: root.web}
    - {path: root.batch, max: {cpu: 320}}

jobs:
  - name: web
    queue: root.web
    at: 12m
    count: 2
    resources: {cpu: 1, memory: 2Gi}
    repeat: {every: 2m, times: 10}
    grace_period: 30s
  - name: morning-batch
    queue: root.batch
    at: 10m
    count: 60
    resources: {cpu: 4, memory: 12Gi}
    runtime: {distribution: normal, mean: 35m, stddev: 3m}
    do_not_disrupt: true
  - name: noon-batch
    queue: root.batch
    at: 1h30m
    count: 40
    resources: {cpu: 4, memory: 12Gi}
    runtime: {distribution: normal, mean: 25m, stddev: 3m}
    do_not_disrupt: true

expect:
  - at: 20m
    jobs: {morning-batch: {running: 60}}
  - at: 3h
    pools: {general: {ready: 1, launched: 17}}
    jobs: {web: {running: 20, evicted: 138}}
