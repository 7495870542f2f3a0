format: 1
name: GPUs are attached to n1 and built into a2
description: >-
  Worked out from the rule, not observed on the service. The n1 node has the 2 T4s attached to it, and the
  a2-highgpu-4g node 4 GPUs, not 8, so 6 of 10 one-GPU tasks run. An hour costs 0.38 + 2 x 0.35 + 14.69354.
duration: 1h
pools:
  - {name: t4, machine_type: n1-standard-8, accelerator_type: NVIDIA_TESLA_T4, accelerator_count: 2, initial: 1}
  - {name: a100, machine_type: a2-highgpu-4g, accelerator_type: NVIDIA_TESLA_A100, accelerator_count: 4, initial: 1}
autoscaler: {kind: vertex, mode: manual}
jobs:
  - {name: train, count: 10, resources: {gpu: 1}}
expect:
  - at: 1h
    cost: [15.77, 15.78]
    jobs: {train: {running: 6, pending: 4}}
