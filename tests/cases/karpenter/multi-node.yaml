format: 1
name: Several nodes are replaced by one
description: >-
  Three nodes at $1 each hold a 3-cpu pod. No one of them can go, but a node at $1.50 holds all three pods. Worked out
  from the rule, not observed.
pools:
  - {name: small, resources: {cpu: 4}, price_per_hour: 1, initial: 3, budgets: [{nodes: 100%}]}
  - {name: large, resources: {cpu: 12}, price_per_hour: 1.5, weight: 10}
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 3, resources: {cpu: 3}}]
expect:
  - {at: 1m, pools: {small: {ready: 0}, large: {launched: 1}}, jobs: {j: {running: 3, evicted: 3}}}
