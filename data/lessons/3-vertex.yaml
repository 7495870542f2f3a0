format: 1
title: Ray on Vertex AI
summary: Compare autoscaling with manual scaling on the same workload, and meet the node ceiling that VPC peering sets.
minutes: 8

sources:
  - text: Google Cloud's page "Scale Ray clusters on Vertex AI"
    url: https://cloud.google.com/vertex-ai/docs/open-source/ray-on-vertex-ai/scale-clusters

assumed: |
  The rules come from Google's page and SDK. **They have not been tried on the real service.**

  The workload and the boot time of 4m are assumed. So are the upscaling speed of 1 and the idle timeout of 5m: they are
  Ray's defaults, to which the page points. Prices are Compute Engine's, and Vertex AI has its own.

  The node ceiling is documented for manual scaling only. Whether it also caps autoscaling is not stated.

scenario:
  name: Ray on Vertex AI
  duration: 1h
  pools:
    - {name: worker, machine_type: n1-standard-8, accelerator_type: NVIDIA_TESLA_T4, accelerator_count: 2, initial: 15, boot_time: 4m}
  autoscaler: {kind: vertex, mode: manual, head_machine_type: n1-standard-16}
  jobs:
    - {name: batch, queue: root.batch, at: 10m, count: 120, resources: {cpu: 4, gpu: 1}, runtime: 5m}

variants:
  auto:
    label: Autoscaling, from 1 to 15 workers
    set: {autoscaler.mode: auto, "pools[worker].initial": 1, "pools[worker].min": 1, "pools[worker].max": 15}
  peered:
    label: Manual scaling under VPC peering, with a resize at 6m
    set:
      autoscaler.vpc_peering: true
      actions: [{at: 6m, do: scale, pool: worker, to: 30}]
  one-more:
    label: The same, but created with 16 workers
    set:
      autoscaler.vpc_peering: true
      pools[worker].initial: 16
      actions: [{at: 6m, do: scale, pool: worker, to: 30}]
  plan:
    label: Manual scaling under VPC peering, with resizes at 6m and 21m
    set:
      autoscaler.vpc_peering: true
      actions: [{at: 6m, do: scale, pool: worker, to: 30}, {at: 21m, do: scale, pool: worker, to: 15}]

charts: [nodes, use]

stops:
  - title: Manual scaling
    at: 12m
    text: |
      Vertex AI runs a Ray cluster for you. With **manual scaling**, you choose its size: here 15 workers of 2 GPUs
      each, and a **head** node that runs no tasks but is billed.

      We assume a batch of 120 tasks at 10m, each taking a GPU for 5m. The workers are already up, so 30 tasks start at
      once.

      This lesson follows Google's documentation. It was not tried on the service.

  - title: Quick, but always paid for
    at: 1h
    text: |
      The batch is done at 30m. The workers stay, since nobody has resized the cluster, and the hour costs $16.96.

      With **autoscaling** you give a min and a max instead: say 1 and 15. We assume that a worker boots in 4m.
    predict:
      question: What does autoscaling do to the same hour?
      choices: [Cheaper and as quick, Cheaper but slower, Dearer but quicker]
      answer: Cheaper but slower
      reveal:
        at: 1h
        variant: auto
        text: |
          The hour costs $9.10 instead of $16.96, but the batch is done at 35m instead of 30m.

          You stop paying for workers before and after the batch. In return, the batch waits for them to boot.

  - title: Where the time goes
    at: 13m
    variant: auto
    charts: [nodes, pending]
    why: {job: batch, question: no_node}
    text: |
      The autoscaler acts only once tasks are pending. At 13m, 2 tasks run and 14 workers are still booting.

      Vertex AI lets you set neither the upscaling speed nor the idle timeout. To start sooner, raise the min.

  - title: Growing by hand
    at: 5m
    variant: peered
    text: |
      Back to manual scaling. This cluster is joined to your own network by **VPC peering**. It was created with 16
      nodes: 15 workers and the head.

      To halve the batch's time, you ask for 30 workers at 6m.
    predict:
      question: How many workers are up at 15m?
      choices: [30 workers, 16 workers, 15 workers]
      answer: 15 workers
      reveal:
        at: 15m
        variant: peered
        why: {job: batch, question: no_node}
        text: |
          The resize is refused. Under VPC peering, the cluster's size **at creation** sets a permanent ceiling on its
          nodes.

          If it is created with 9 to 16 nodes, including the head, the ceiling is 16. So this cluster can never grow.

  - title: Create it a node larger
    at: 25m
    variant: one-more
    text: |
      If the cluster is created with 17 to 32 nodes, the ceiling is 32. So with 16 workers and the head, the same resize
      goes through, and the batch is done at 20m.

      The next ceilings are 48, 64 and 112. The Cluster page works out yours.

  - title: Plan the hour
    at: 1h
    variant: plan
    text: |
      You know that the batch comes at 10m, so you can resize before and after it. Finish the batch quickly, and keep
      the cost of the hour low.
    change:
      controls:
        - {label: Workers at creation, path: "pools[worker].initial", values: [8, 15, 16, 31], solution: 16}
        - {label: Resize at 6m to, path: "actions[0].to", values: [15, 30, 40]}
        - {label: Resize at 21m to, path: "actions[1].to", values: [0, 1, 15], solution: 1}
      goals:
        - {text: Tasks done by 20m must be 120, at: 20m, figure: "jobs[batch].completed", equals: 120}
        - {text: The hour must cost $12 or less, figure: cost, at_most: $12}
      hint: Create the smallest cluster whose ceiling is high enough. A resize past the ceiling, or to 0, is refused.
      solved: |
        The batch is done at 20m for $11.29: sooner than autoscaling up to 15 workers, and cheaper than keeping them.
        But you had to know when it would come.

takeaways: |
  - Manual scaling has its nodes ready, and bills them while they idle. Autoscaling saves that money, and work waits for
    nodes to boot.
  - With autoscaling, you set only each pool's min and max.
  - Under VPC peering, the size at creation sets a ceiling. A cluster of 16 nodes cannot grow, while a cluster of 17 can
    reach 32.
