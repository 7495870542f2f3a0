format: 1
name: A GPU node is judged by its GPUs
description: >-
  Its CPUs are three quarters full, but only one of its four GPUs is asked for, so it is drained onto the larger
  node. Worked out from the rule, not observed.
pools:
  - {name: gpu, resources: {cpu: 4, gpu: 4}, initial: 1}
  - {name: large, resources: {cpu: 16, gpu: 4}, min: 1}
autoscaler: {kind: cluster-autoscaler}
jobs: [{name: j, resources: {cpu: 3, gpu: 1}}]
expect:
  - {at: 11m, pools: {gpu: {ready: 0}}, jobs: {j: {running: 1, evicted: 1}}}
