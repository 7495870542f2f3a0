format: 1
name: An underused node goes if its pods fit elsewhere
description: >-
  Three nodes each hold one pod of a quarter of their size. After 10m two are drained, and the last has nowhere to
  send its pods. Worked out from the rule, not observed.
pools: [{name: a, resources: {cpu: 4}, initial: 3}]
autoscaler: {kind: cluster-autoscaler}
jobs: [{name: j, count: 3}]
expect:
  - {at: 9m50s, pools: {a: {ready: 3}}}
  - {at: 10m5s, pools: {a: {ready: 2}}}
  - {at: 1h, pools: {a: {ready: 1}}, jobs: {j: {running: 3}}}
