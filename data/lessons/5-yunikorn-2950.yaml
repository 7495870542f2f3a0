format: 1
title: 200 pods that do not exist
summary: A YuniKorn queue reports 200 pods, none is running, and nothing starts. Learn to spot YUNIKORN-2950 under Karpenter.
minutes: 8

sources:
  - text: Apache YuniKorn's issue YUNIKORN-2950
    url: https://issues.apache.org/jira/browse/YUNIKORN-2950
  - text: The queue's counter in YuniKorn v1.5.2
    url: https://github.com/apache/yunikorn-core/blob/v1.5.2/pkg/scheduler/objects/queue.go

assumed: |
  The report gives the 200 pods that were counted while none ran. The race condition is in the code of v1.5.2.

  The workload, the nodes and Karpenter's settings are assumed. So is the chance of the race: 20% for a pod that ends
  just as another starts. That is set high to fit the story into the run, and a real cluster would take far longer.

scenario:
  name: 200 pods that do not exist
  duration: 1h30m
  pools:
    - name: workers
      resources: {cpu: 16, memory: 64Gi}
      max: 20
      boot_time: 1m
      price_per_hour: 0.77
      consolidation_policy: WhenEmpty
      consolidate_after: 40m
  autoscaler: {kind: karpenter}
  scheduler:
    node_sort: binpacking
    bugs: [YUNIKORN-2950]
    race_chance: 0.2
    queues:
      - {path: root.spark, max: {cpu: 200}}
  jobs:
    - {name: spark, queue: root.spark, count: 1600, resources: {cpu: 1, memory: 2Gi}, runtime: 1m}

variants:
  fixed:
    label: A release without the race
    set: {scheduler.bugs: []}

charts: [use, pending]

stops:
  - title: A queue at its max
    at: 1m50s
    charts: [nodes, use]
    text: |
      Queue `root.spark` has 1,600 pods to run, each taking 1 CPU for 1m. Its max is 200 CPUs, so 200 pods run at a
      time. **Karpenter**, the autoscaler, has bought 13 nodes for them.

      The scheduler, YuniKorn, does not count pods to enforce the max. It keeps a **counter**, which it raises when a
      pod starts and lowers when a pod ends.

  - title: A lost update
    at: 2m50s
    text: |
      In v1.5.2, a pod that starts and a pod that ends can both change the counter at once:

      - The starting pod reads 199, and works out 200.
      - The ending pod stores 198.
      - The starting pod stores 200. The true count is 199.

      The counter now includes a **phantom** pod. We assume that 20% of such updates are lost, far more than in real
      life.

      It already says 200 (hatched) while 167 pods run (the line).

  - title: Phantom pods pile up
    at: 40m
    why: {job: spark, question: pending}
    text: |
      Nothing ever corrects the counter. Each phantom pod takes the place of a real pod, so the queue runs fewer and
      fewer.

      By 40m the counter says 200, and 0 pods run. That is the state in the report.

  - title: Will Karpenter help?
    at: 40m
    charts: [nodes, pending]
    text: |
      515 pods are pending, and have been for a long time. The pool has 13 nodes and may have 20.
    predict:
      question: What does Karpenter do?
      choices: [It adds nodes, It keeps the nodes that it has, It removes every node]
      answer: It removes every node
      reveal:
        at: 1h30m
        charts: [nodes, pending]
        why: {job: spark, question: no_node}
        text: |
          Karpenter acts only for pods that the scheduler marks **unschedulable**. YuniKorn does not mark pods that
          their queue's max holds back.

          So Karpenter sees no demand, and removes each node that has been empty for 40m. This looks like a bug in the
          autoscaler, but the bug is in the scheduler.

  - title: How to spot it
    at: 1h30m
    charts: [use]
    text: |
      Compare the counter with something that does not depend on it:

      - **The pods.** The queue reports 200 CPUs, but its running pods add up to 0.
      - **The nodes.** It reports use on a cluster with 0 nodes.
      - **Its parent.** Each queue has its own counter. `root` reports 129 CPUs, less than its only child.

      Alert on any lasting gap between reported and real use.

  - title: Clear the backlog today
    at: 30m
    why: {job: spark}
    text: |
      You cannot upgrade today, and the queue must keep to its budget.
    change:
      controls:
        - {label: Max nodes of the pool, path: "pools[workers].max", values: [20, 40]}
        - {label: Max CPUs of root.spark, path: "scheduler.queues[root.spark].max.cpu", values: [200, 400]}
        - label: Restart the scheduler
          path: actions
          values:
            Never: []
            At 2m: [{at: 2m, do: restart_scheduler}]
            At 15m: [{at: 15m, do: restart_scheduler}]
          solution: At 15m
      goals:
        - {text: "Pods done by 30m must be 1,600", at: 30m, figure: "jobs[spark].completed", equals: 1600}
        - {text: CPUs in use at 1m50s must be 200 or fewer, at: 1m50s, figure: "queues[root.spark].allocated.cpu", at_most: 200}
      hint: A scheduler that restarts counts the running pods afresh. That helps only once the counter includes phantom pods.
      solved: |
        The restart rebuilds the counter from the pods that really run. But the race is still there, and by 30m the
        counter includes 102 new phantom pods.

  - title: The fix is to upgrade
    at: 15m
    variant: fixed
    text: |
      From v1.6.0, YuniKorn works out the new total while it holds the counter's lock, so no update can be lost.

      The queue runs 200 real pods at a time, and all 1,600 are done by 9m01s.

takeaways: |
  - A scheduler enforces limits from its own counters. When they drift, a queue can be blocked on an empty cluster.
  - An autoscaler sees only the demand that the scheduler shows it.
  - To spot drift, compare a queue's reported use with its running pods, and a parent with its children.
  - A restart clears the drift, and only an upgrade stops it.
