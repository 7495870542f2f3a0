format: 1
title: Pods, queues and nodes
summary: Start here. This lesson explains the terms that the others use, on a very small cluster.
minutes: 2

assumed: |
  The cluster, its work and its prices are made up. The scheduler follows the rules of Apache YuniKorn, and the
  autoscaler those of Kubernetes' Cluster Autoscaler.

scenario:
  name: Pods, queues and nodes
  duration: 20m
  pools:
    - {name: gpu, resources: {cpu: 16, gpu: 4}, min: 2, max: 6, boot_time: 1m, price_per_hour: 12}
  autoscaler: {kind: cluster-autoscaler}
  scheduler:
    node_sort: binpacking
    queues:
      - {path: root.research}
      - {path: root.students, max: {gpu: 6}}
  jobs:
    - {name: training, queue: root.research, count: 6, resources: {gpu: 1}, runtime: 8m}
    - {name: homework, queue: root.students, at: 45s, count: 10, resources: {gpu: 1}, runtime: 4m}

charts: [nodes, use]

stops:
  - title: Pods run on nodes
    at: 30s
    charts: [map, use]
    text: |
      A **node** is a machine. This cluster has 2 nodes of 4 GPUs each, drawn as squares in the node map.

      Work runs as **pods**, which request room on a node. A job has submitted 6 pods of 1 GPU each, and the
      **scheduler** has placed them all. The pending chart calls both pods and Ray tasks **asks**.

  - title: Pods wait in queues
    at: 49s
    charts: [map, pending]
    text: |
      Each team submits its pods to a **queue**, which can have a limit. `root.students` has a **max** of 6 GPUs.

      The students have just submitted 10 pods. The free GPUs went to 2 of them, and 8 are **pending**. The
      **autoscaler** adds nodes for pending pods.
    predict:
      question: How many nodes will it add?
      choices: [None, 1 node, 2 nodes]
      answer: 1 node
      reveal:
        at: 3m
        charts: [map, nodes, pending]
        why: {job: homework, question: no_node}
        text: |
          The queue's max lets only 4 more pods start, and they fit on 1 node. That node took 1m to boot, which is the
          hatched part of the chart.

          The other 4 pods wait because their queue is at its max. More nodes would not help them.

  - title: Idle nodes are removed
    at: 20m
    text: |
      The pending pods started as others finished, and all the work is done.

      A node costs money even when it is idle, so the autoscaler removed a node that had not been needed for 10m. It
      keeps 2, which is the **min** of this **pool** (a group of identical nodes).

  - title: Let every student start
    at: 3m
    charts: [nodes, pending]
    why: {job: homework}
    text: |
      The students complain about the wait. Change a setting, and the simulation runs again at once.
    change:
      controls:
        - {label: Max nodes of the pool, path: "pools[gpu].max", values: [3, 6, 12]}
        - {label: Max GPUs of root.students, path: "scheduler.queues[root.students].max.gpu", values: [6, 8, 10], solution: 10}
      goals:
        - {text: Pods pending at 3m must be 0, at: 3m, figure: "queues[root.students].pending", equals: 0}
      hint: Are the pending pods waiting for a node, or for their queue?
      solved: |
        With a max of 10, all the pods may run, so the autoscaler adds 2 nodes for them.

takeaways: |
  - A **pod** is pending until its **queue** allows it and a **node** has room for it.
  - The **scheduler** places pods. The **autoscaler** adds nodes for pods that fit on no node, and removes idle nodes.
  - When work is stuck, find out which limit is holding it back before you raise any.
