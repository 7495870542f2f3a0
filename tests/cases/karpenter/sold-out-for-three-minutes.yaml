format: 1
name: A sold-out offering is avoided for 3m
description: >-
  The shortage is over after 30s, but the launch that failed at 1s is not tried again before 3m01s. Worked out from
  the rule, not observed.
pools: [{name: p, resources: {cpu: 4}}]
autoscaler: {kind: karpenter}
jobs: [{name: j}]
actions: [{at: 0s, do: no_capacity, pool: p, lasts: 30s}]
expect:
  - {at: 3m, pools: {p: {launched: 0}}}
  - {at: 3m11s, jobs: {j: {running: 1}}}
