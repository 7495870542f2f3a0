format: 1
name: Ten empty nodes go in a pass
description: >-
  Fifteen are unneeded from the start. Ten go at 10m and the rest a pass later. Worked out from the rule, not
  observed.
pools: [{name: a, resources: {cpu: 1}, initial: 15}]
autoscaler: {kind: cluster-autoscaler}
expect:
  - {at: 10m5s, pools: {a: {ready: 5}}}
  - {at: 10m15s, pools: {a: {ready: 0}}}
