format: 1
name: Balanced wants a saving worth the disruption
description: >-
  A node at $0.80 would do for the pool's only node at $1. That saves 20% and disrupts 100%. Worked out from the rule,
  not observed.
pools:
  - {name: p, resources: {cpu: 4}, price_per_hour: 1, initial: 1, consolidation_policy: Balanced}
  - {name: cheaper, resources: {cpu: 4}, price_per_hour: 0.8, weight: 10}
autoscaler: {kind: karpenter}
jobs: [{name: j}]
expect:
  - {at: 1h, pools: {p: {ready: 1}, cheaper: {launched: 0}}}
