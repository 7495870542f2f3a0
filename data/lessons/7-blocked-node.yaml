format: 1
title: The node that Karpenter cannot consolidate
summary: A large node stays up for a single small pod. See how a disruption budget and an anti-affinity each stop Karpenter from saving money.
minutes: 8

sources:
  - text: Karpenter's manual on disruption
    url: https://karpenter.sh/docs/concepts/disruption/
  - text: Kubernetes' manual on disruption budgets
    url: https://kubernetes.io/docs/tasks/run-application/configure-pdb/

assumed: |
  The workloads are made up. The NodePool may buy on-demand machines of the m5 family, at the catalogue's prices. We
  assume that a node boots in 1m, and that a pod of `login` is ready 20s after it is placed.

  A changed setting applies from the start of the run.

scenario:
  name: The node that Karpenter cannot consolidate
  duration: 2h
  pools:
    - name: general
      requirements:
        - {key: karpenter.k8s.aws/instance-family, values: [m5]}
        - {key: karpenter.sh/capacity-type, values: [on-demand]}
      boot_time: 1m
      consolidate_after: 5m
  autoscaler: {kind: karpenter}
  scheduler: {kind: kube-scheduler}
  jobs:
    - {name: nightly, namespace: batch, controller: Job, at: 5m, count: 7, resources: {cpu: 4, memory: 8Gi}, runtime: 30m, do_not_disrupt: true}
    - {name: login, namespace: shop, controller: Deployment, labels: {app: login}, at: 10m, resources: {cpu: 0.5, memory: 1Gi}, startup_time: 20s, grace_period: 30s}
  disruption_budgets:
    - {name: login, namespace: shop, selector: app=login, min_available: 1}

variants:
  no-budget:
    label: Without the budget
    set: {disruption_budgets: []}
  apart:
    label: With replicas that must stay apart
    set:
      "jobs[login].count": 3
      "jobs[login].pod_anti_affinity": [{topology_key: kubernetes.io/hostname, selector: app=login}]

charts: [map, use]

stops:
  - title: A large node for a large job
    at: 20m
    text: |
      At 5m, a batch job submits 7 pods of 4 CPUs. Karpenter buys the cheapest machine that holds them all: an
      m5.8xlarge with 32 CPUs, for $1.54 an hour.

      At 10m, the only pod of the service `login` arrives. It needs 0.5 CPUs, so it fits beside the batch.

  - title: The batch ends
    at: 35m
    text: |
      Karpenter **consolidates**: once a node's pods have not changed for 5m, it may evict them and move them to a
      cheaper node.

      `login` has a **PodDisruptionBudget** with `minAvailable: 1`, so that an eviction never takes the service down.
    predict:
      question: The batch is about to end. What happens to the node?
      choices: [It is removed, It is replaced by a small one, It stays]
      answer: It stays
      reveal:
        at: 2h
        charts: [use]
        why: {pool: general}
        text: |
          The budget wants 1 pod to stay, and there is only 1. No eviction is ever allowed, so the run costs $2.94.

  - title: Without the budget
    at: 2h
    variant: no-budget
    charts: [nodes, use]
    text: |
      With no budget, Karpenter launches an m5.large for $0.10 an hour, evicts the pod and removes the large node. The
      run costs $1.10.

      But between the eviction and the start of the new pod, `login` has no pod that is ready. That is the outage that
      the budget was there to prevent.

  - title: Replicas that stay apart
    at: 35m
    variant: apart
    text: |
      Here `login` has its budget and 3 replicas. A required **pod anti-affinity** forbids them to share a node. Together
      they need only 1.5 CPUs, which an m5.large could hold.
    predict:
      question: How many nodes are left in the end?
      choices: [1 node, 2 nodes, 3 nodes]
      answer: 3 nodes
      reveal:
        at: 2h
        variant: apart
        charts: [map, nodes]
        why: {pool: general}
        text: |
          The budget now allows an eviction, so the large node is replaced. But Karpenter obeys the scheduler's rules,
          and cannot merge the small ones.

  - title: Save money without an outage
    at: 2h
    charts: [nodes, use]
    text: |
      This is the first run again, with no anti-affinity. Get rid of the large node, and leave the budget as it is.
    change:
      controls:
        - {label: Consolidate after, path: "pools[general].consolidate_after", values: [0s, 5m, 30m, 1h]}
        - {label: Grace period of login, path: "jobs[login].grace_period", values: [5s, 30s]}
        - {label: Replicas of login, path: "jobs[login].count", values: [1, 2], solution: 2}
      goals:
        - {text: The run costs $1.20 or less, figure: cost, at_most: $1.20}
      hint: The budget allows an eviction only while more pods are ready than it wants to keep.
      solved: |
        With 2 replicas, Karpenter evicts a pod, waits until its replacement is ready, and then evicts the other. The
        service stays up, and the run costs $1.10.

takeaways: |
  - A budget whose `minAvailable` equals the number of replicas allows no eviction, and keeps every node that its pods
    land on, however large.
  - Run more replicas than the budget keeps, or set `maxUnavailable` and accept a short gap.
  - Consolidation obeys anti-affinity, spread constraints and host ports, so these also set a floor on the nodes.
  - When a nearly empty node stays up, look at the pods on it before you tune Karpenter.
