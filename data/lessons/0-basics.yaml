format: 1
title: Asks, queues and nodes
summary: Start here. The few words that every other lesson uses, on a cluster small enough to count by eye.
minutes: 2

assumed: |
  The cluster, its work and its prices are made up. The scheduler follows the rules of Apache YuniKorn, and the
  autoscaler those of Kubernetes' Cluster Autoscaler.

scenario:
  name: Asks, queues and nodes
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
  - title: Asks run on nodes
    at: 30s
    charts: [map, use]
    text: |
      A **node** is a machine. This cluster has 2 nodes of 4 GPUs each: the squares in the node map.

      Work comes as **asks**. Each asks for some room on a node, as a Kubernetes pod or a Ray task does. Here a job
      has sent 6 asks for 1 GPU each, and the **scheduler** has placed them all.

  - title: Asks wait in queues
    at: 49s
    charts: [map, pending]
    text: |
      Each team sends its asks to a **queue**, which can have a limit. `root.students` has a **max** of 6 GPUs.

      The students have just sent 10 asks. The free GPUs went to 2 of them, and 8 are **pending**. The **autoscaler** adds nodes
      for pending asks.
    predict:
      question: How many nodes will it add?
      choices: [None, 1 node, 2 nodes]
      answer: 1 node
      reveal:
        at: 3m
        charts: [map, nodes, pending]
        why: {job: homework, question: no_node}
        text: |
          The queue's max lets only 4 more asks start, and they fit on 1 node. It took 1m to boot: the hatched part.

          The other 4 asks wait for their queue. More nodes would not help them.

  - title: Idle nodes go
    at: 20m
    text: |
      The waiting asks started as others finished, and all the work is done.

      A node is paid for whether it works or not. So the autoscaler removed a node that had not been needed for 10m.
      It keeps 2, the **min** of this **pool** of like nodes.

  - title: Let every student start
    at: 3m
    charts: [nodes, pending]
    why: {job: homework}
    text: |
      The students complain about the wait. Change a setting: the run is made again at once.
    change:
      controls:
        - {label: Most nodes in the pool, path: "pools[gpu].max", values: [3, 6, 12]}
        - {label: Max GPUs of root.students, path: "scheduler.queues[root.students].max.gpu", values: [6, 8, 10], solution: 10}
      goals:
        - {text: Asks pending at 3m must be 0, at: 3m, figure: "queues[root.students].pending", equals: 0}
      hint: Are the pending asks waiting for a node, or for their queue?
      solved: |
        With a max of 10, all the asks may run, so the autoscaler adds 2 nodes for them.

takeaways: |
  - An **ask** is pending until its **queue** allows it and a **node** has room for it.
  - The **scheduler** places asks. The **autoscaler** adds nodes for asks that lack room, and removes idle nodes.
  - When work is stuck, find out which limit holds it before you raise any.
