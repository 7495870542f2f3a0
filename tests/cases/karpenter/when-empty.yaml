format: 1
name: WhenEmpty moves no pod
description: >-
  The two pods would fit on one node, and both nodes stay. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, price_per_hour: 1, initial: 2, consolidation_policy: WhenEmpty}]
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 2}]
expect:
  - {at: 1h, pools: {p: {ready: 2}}, jobs: {j: {running: 2, evicted: 0}}}
