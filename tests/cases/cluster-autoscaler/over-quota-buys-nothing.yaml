format: 1
name: An ask over its queue's max buys no node
description: >-
  YuniKorn marks only the four asks that fit the max, so two nodes come and not five. Worked out from the rule, not
  observed.
pools: [{name: a, resources: {gpu: 2}}]
autoscaler: {kind: cluster-autoscaler}
scheduler: {queues: [{path: root.team, max: {gpu: 4}}]}
jobs: [{name: j, queue: root.team, count: 10, resources: {gpu: 1}}]
expect:
  - {at: 5m, pools: {a: {launched: 2}}, jobs: {j: {running: 4, pending: 6}}}
