format: 1
name: Asks over their queue's max buy no node
description: >-
  YuniKorn marks only the 8 asks that its max lets run. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, boot_time: 1m}]
autoscaler: {kind: karpenter}
scheduler: {queues: [{path: root.a, max: {cpu: 8}}]}
jobs: [{name: j, queue: root.a, count: 40}]
expect:
  - {at: 10m, pools: {p: {launched: 2}}, jobs: {j: {running: 8, pending: 32}}}
