format: 1
name: A used-up pod disruption budget keeps a node
description: >-
  The two pods would fit on one node, but neither may be evicted. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, price_per_hour: 1, initial: 2}]
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 2, max_unavailable: 0}]
expect:
  - {at: 1h, pools: {p: {ready: 2}}, jobs: {j: {running: 2, evicted: 0}}}
