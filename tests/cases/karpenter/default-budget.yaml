format: 1
name: The default budget is 10%, rounded up
description: >-
  Eleven empty nodes lose two, and the nine that are left lose one at a time. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, initial: 11}]
autoscaler: {kind: karpenter}
expect:
  - {at: 15s, pools: {p: {draining: 2}}}
  - {at: 30s, pools: {p: {ready: 9}}}
  - {at: 50s, pools: {p: {ready: 8}}}
  - {at: 10m, pools: {p: {ready: 0}}}
