format: 1
name: The node that Karpenter cannot consolidate
question: The batch job is long over, and one small pod runs on a node of 32 CPUs. Why does Karpenter keep paying for it?
description: >-
  Karpenter buys a large node for a batch job, and the only replica of a small service lands beside it. When the job
  ends, a much cheaper node would do. But the service's PodDisruptionBudget wants one pod to stay available, so its
  only pod may never be evicted. A second replica, or a looser budget, lets the node go.
duration: 3h

sliders:
  - path: jobs[login].count
    label: Replicas of login
    values: [1, 2, 3]
  - path: disruption_budgets[login].min_available
    label: minAvailable of its budget
    values: [0, 1, 2]

pools:
  - name: general
    requirements:
      - {key: karpenter.k8s.aws/instance-family, values: [m5]}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
    boot_time: 1m
    consolidate_after: 5m

autoscaler:
  kind: karpenter

scheduler:
  kind: kube-scheduler

jobs:
  - name: nightly
    namespace: batch
    controller: Job
    at: 5m
    count: 7
    resources: {cpu: 4, memory: 8Gi}
    runtime: 30m
    do_not_disrupt: true
  - name: login
    namespace: shop
    controller: Deployment
    labels: {app: login}
    at: 10m
    resources: {cpu: 500m, memory: 1Gi}
    startup_time: 20s
    grace_period: 30s

disruption_budgets:
  - {name: login, namespace: shop, selector: app=login, min_available: 1}

expect:
  - at: 20m
    jobs: {nightly: {running: 7}, login: {running: 1}}
  - at: 3h
    pools: {general: {ready: 1, launched: 1, terminated: 0}}
    jobs: {nightly: {completed: 7}, login: {running: 1, evicted: 0}}
