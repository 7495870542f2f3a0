format: 1
name: A node on its clock is no destination
description: >-
  The second node gets a pod at 4m, so the first, quiet from 5m, has nowhere to send its pod until 9m. Worked out from
  the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, price_per_hour: 1, initial: 2, consolidate_after: 5m}]
autoscaler: {kind: karpenter}
jobs: [{name: first}, {name: second, at: 4m}]
expect:
  - {at: 9m, pools: {p: {ready: 2, draining: 0}}}
  - {at: 10m, pools: {p: {ready: 1}}}
