format: 1
name: The Vertex AI ceiling
question: This Ray cluster was created with 16 nodes. Why does Vertex AI refuse to make it larger?
description: >-
  Under VPC peering, the size at which a cluster is created sets a ceiling on its number of nodes. This one starts with
  15 workers and the head, so its ceiling is 16. It is scaled down by hand while it is quiet. When a batch arrives, the
  resize to 31 workers is refused, and only a later resize back to 15 succeeds. If it starts with 16 workers, the
  ceiling is 32 and the batch ends far sooner. The prices are Compute Engine's.
duration: 1h30m

sliders:
  - path: pools[worker].initial
    label: Workers at creation
    values: [7, 8, 15, 16, 31, 32]
  - path: actions[1].to
    label: Workers asked for at 12m
    values: [7, 15, 16, 31, 32, 47]

pools:
  - name: worker
    machine_type: n1-standard-8
    accelerator_type: NVIDIA_TESLA_T4
    accelerator_count: 2
    initial: 15
    boot_time: 4m

autoscaler:
  kind: vertex
  mode: manual
  vpc_peering: true
  head_machine_type: n1-standard-16

jobs:
  - name: notebooks
    queue: root.notebooks
    count: 4
    resources: {cpu: 2, gpu: 1}
  - name: batch
    queue: root.batch
    at: 10m
    count: 240
    resources: {cpu: 4, gpu: 1}
    runtime: {distribution: lognormal, mean: 5m, stddev: 1m}

actions:
  - {at: 3m, do: scale, pool: worker, to: 6}
  - {at: 12m, do: scale, pool: worker, to: 31}
  - {at: 45m, do: scale, pool: worker, to: 15}

expect:
  - at: 0s
    pools: {worker: {ready: 15}}
  - at: 30m
    pools: {worker: {ready: 6, launched: 0}}
  - at: 49m
    pools: {worker: {ready: 15, launched: 9}}
