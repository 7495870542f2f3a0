format: 1
name: The dearest node for its pods goes first
description: >-
  Either pod fits beside the other, and the dear node is the one that goes. Worked out from the rule, not observed.
pools:
  - {name: cheap, resources: {cpu: 4}, price_per_hour: 1, initial: 1}
  - {name: dear, resources: {cpu: 4}, price_per_hour: 5, initial: 1}
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 2}]
expect:
  - {at: 5m, pools: {cheap: {ready: 1}, dear: {ready: 0}}, jobs: {j: {running: 2}}}
