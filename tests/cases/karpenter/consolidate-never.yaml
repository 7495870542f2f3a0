format: 1
name: Never keeps even empty nodes
description: >-
  Nothing runs, and the nodes stay. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, initial: 2, consolidate_after: Never}]
autoscaler: {kind: karpenter}
expect:
  - {at: 1d, pools: {p: {ready: 2}}}
