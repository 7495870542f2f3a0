format: 1
name: Limits add up capacity, not requests
description: >-
  Each 3-cpu pod takes an 8-core node of the limit of 20, as its memory fills the node. A third node would pass it.
  Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 8, memory: 8Gi}, limits: {cpu: 20}}]
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 5, resources: {cpu: 3, memory: 8Gi}}]
expect:
  - {at: 5m, pools: {p: {launched: 2}}, jobs: {j: {running: 2, pending: 3}}}
