format: 1
name: A spot notice starts a drain
description: >-
  The pod runs again before the 2m of notice are over. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, spot: true, initial: 1, boot_time: 1m}]
autoscaler: {kind: karpenter}
jobs: [{name: j}]
actions: [{at: 10m, do: interrupt, node: p-1}]
expect:
  - {at: 10m5s, pools: {p: {booting: 1}}, jobs: {j: {evicted: 1}}}
  - {at: 11m5s, jobs: {j: {running: 1}}}
