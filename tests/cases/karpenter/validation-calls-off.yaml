format: 1
name: A removal is checked again after 15s
description: >-
  The node is found empty at 0s, and has a pod by the time of the check. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, initial: 1}]
autoscaler: {kind: karpenter}
jobs: [{name: j, at: 14s}]
expect:
  - {at: 5m, pools: {p: {ready: 1, terminated: 0, launched: 0}}}
