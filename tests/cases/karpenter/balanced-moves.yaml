format: 1
name: Balanced makes a move that saves enough
description: >-
  A node at $0.40 would do for the pool's only node at $1. That saves 60% and disrupts 100%. Worked out from the rule,
  not observed.
pools:
  - {name: p, resources: {cpu: 4}, price_per_hour: 1, initial: 1, consolidation_policy: Balanced}
  - {name: cheaper, resources: {cpu: 4}, price_per_hour: 0.4, weight: 10}
autoscaler: {kind: karpenter}
jobs: [{name: j}]
expect:
  - {at: 1h, pools: {p: {ready: 0}, cheaper: {launched: 1}}}
