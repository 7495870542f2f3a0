format: 1
name: An empty node starts to go 15s to 25s after its wait
description: >-
  Its last pod ends at 1m, and the wait is 2m. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, initial: 1, consolidate_after: 2m}]
autoscaler: {kind: karpenter}
jobs: [{name: j, runtime: 1m}]
expect:
  - {at: 3m14s, pools: {p: {ready: 1, draining: 0}}}
  - {at: 3m30s, pools: {p: {ready: 0}}}
