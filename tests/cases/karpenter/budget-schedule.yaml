format: 1
name: A scheduled budget blocks for its duration
description: >-
  Nothing goes in the first two hours of each day. Worked out from the rule, not observed.
pools:
  - name: p
    resources: {cpu: 4}
    initial: 1
    budgets: [{nodes: 0, schedule: "@daily", duration: 2h}]
autoscaler: {kind: karpenter}
expect:
  - {at: 2h, pools: {p: {ready: 1, draining: 0}}}
  - {at: 2h1m, pools: {p: {ready: 0}}}
