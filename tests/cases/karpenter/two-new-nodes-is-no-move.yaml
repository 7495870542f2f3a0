format: 1
name: A move may need one new node at most
description: >-
  Each node is over half full, so no pods fit elsewhere, and a like node is no cheaper. Worked out from the rule, not
  observed.
pools: [{name: p, resources: {cpu: 4}, price_per_hour: 1, initial: 2, budgets: [{nodes: 100%}]}]
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 2, resources: {cpu: 3}}]
expect:
  - {at: 1h, pools: {p: {ready: 2}}, jobs: {j: {running: 2, evicted: 0}}}
