format: 1
name: A group stops at its max and is not raised to its min
description: >-
  The cpu group needs five nodes and may have three. The gpu group is below its min, and no pod wants it. Worked out
  from the rule, not observed.
pools:
  - {name: cpu, resources: {cpu: 1}, max: 3}
  - {name: gpu, resources: {gpu: 1}, min: 2, initial: 0}
autoscaler: {kind: cluster-autoscaler}
jobs: [{name: j, count: 5}]
expect:
  - {at: 1h, pools: {cpu: {ready: 3}, gpu: {launched: 0}}, jobs: {j: {pending: 2}}}
