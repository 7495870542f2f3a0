format: 1
name: Karpenter moves a busy Ray worker
question: No node failed, and nothing was preempted. Why did an hour-long Ray task start again from nothing?
description: >-
  Four Ray workers share one large node. Three finish and are removed, so Karpenter replaces the node with a smaller
  one. It sees pods and never tasks, so it evicts the busy worker, and the task loses 34 minutes of work. Consolidating
  only empty nodes prevents that, as does marking the worker's pod do-not-disrupt. The run then costs $1.98 in place of
  $1.60.
duration: 2h

sliders:
  - path: pools[general].consolidation_policy
    label: What is consolidated
    values: [WhenEmpty, WhenEmptyOrUnderutilized]
  - path: pools[general].consolidate_after
    label: Consolidate after
    values: [1m, 5m, 15m, 30m, 1h]

pools:
  - name: general
    requirements:
      - {key: karpenter.k8s.aws/instance-family, values: [m5]}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
    boot_time: 2m
    consolidate_after: 5m

autoscaler: {kind: karpenter}
scheduler: {kind: kube-scheduler}

ray_clusters:
  - name: ray
    autoscaler: {head: {cpu: 0}}
    pools:
      - {name: cpu, max: 4}
    jobs:
      - {name: train, at: 5m, resources: {cpu: 7}, runtime: 1h}
      - {name: preprocess, at: 5m, count: 3, resources: {cpu: 7}, runtime: 25m}

# The pods of the Ray cluster.
jobs:
  - {name: ray-head, resources: {cpu: 1, memory: 4Gi}, startup_time: 1m, do_not_disrupt: true}
  - {name: ray-cpu, resources: {cpu: 7, memory: 24Gi}, startup_time: 1m, grace_period: 30s}

expect:
  - at: 41m
    jobs: {train: {running: 1, evicted: 0}, preprocess: {completed: 3}}
  - at: 43m
    jobs: {train: {pending: 1, evicted: 1}}
  - at: 1h44m
    jobs: {train: {completed: 1}}
