format: 1
name: A scale-up anywhere holds off scale-down for 10m
description: >-
  The idle node would go at 10m, but another group grows at 8m. Worked out from the rule, not observed.
pools: [{name: idle, resources: {cpu: 1}, initial: 1}, {name: gpu, resources: {gpu: 1}}]
autoscaler: {kind: cluster-autoscaler}
jobs: [{name: j, at: 8m, resources: {gpu: 1}}]
expect:
  - {at: 17m50s, pools: {idle: {ready: 1}}}
  - {at: 18m10s, pools: {idle: {ready: 0}}}
