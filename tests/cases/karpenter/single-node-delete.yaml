format: 1
name: A node goes when its pods fit on the others
description: >-
  YuniKorn spreads the two pods, and one is evicted to join the other. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, price_per_hour: 1, initial: 2}]
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 2}]
expect:
  - {at: 1m, pools: {p: {ready: 1}}, jobs: {j: {running: 2, evicted: 1}}}
