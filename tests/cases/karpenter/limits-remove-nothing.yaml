format: 1
name: Limits never remove a node
description: >-
  Three busy nodes stay under a limit of one. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, initial: 3, limits: {cpu: 4}}]
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 3, resources: {cpu: 4}}]
expect:
  - {at: 1h, pools: {p: {ready: 3, terminated: 0}}}
