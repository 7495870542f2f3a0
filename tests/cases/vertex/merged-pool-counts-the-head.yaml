format: 1
name: A pool with the head's machine has one worker fewer
description: >-
  Worked out from the rule, not observed on the service. The cpu pool is merged into the head's, so its min of 1 is
  the head and its max of 3 leaves 2 workers. The gpu pool has the same machine type but an accelerator, so it is
  not merged, and has all 3. Five tasks that each fill a node run.
duration: 5m
pools:
  - {name: cpu, machine_type: n1-standard-16, min: 1, max: 3}
  - {name: gpu, machine_type: n1-standard-16, accelerator_type: NVIDIA_TESLA_T4, accelerator_count: 1, min: 1, max: 3}
autoscaler: {kind: vertex, head_machine_type: n1-standard-16}
jobs:
  - {name: tasks, at: 1m, count: 10, resources: {cpu: 16}}
expect:
  - {at: 0s, pools: {cpu: {ready: 0}, gpu: {ready: 1}}}
  - {at: 5m, pools: {cpu: {ready: 2}, gpu: {ready: 3}}, jobs: {tasks: {running: 5}}}
