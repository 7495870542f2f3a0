format: 1
name: The smallest budget for a reason counts
description: >-
  Empty nodes go three at a time. The budget of 0 is for nodes in use alone. Worked out from the rule, not observed.
pools:
  - name: p
    resources: {cpu: 4}
    initial: 8
    budgets: [{nodes: 100%}, {nodes: 3, reasons: [Empty]}, {nodes: 0, reasons: [Underutilized]}]
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 2}]
expect:
  - {at: 15s, pools: {p: {draining: 3}}}
  - {at: 1h, pools: {p: {ready: 2}}, jobs: {j: {evicted: 0}}}
