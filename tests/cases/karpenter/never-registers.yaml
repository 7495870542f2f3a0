format: 1
name: A node has 15m to register
description: >-
  It is then given up, and another is bought. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, boot_time: 1m}]
autoscaler: {kind: karpenter}
jobs: [{name: j}]
actions: [{at: 0s, do: never_join, pool: p}]
expect:
  - {at: 15m, pools: {p: {launched: 1, booting: 1}}}
  - {at: 16m15s, pools: {p: {launched: 2, terminated: 1}}, jobs: {j: {running: 1}}}
