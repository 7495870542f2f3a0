format: 1
name: Pods are packed by CPU, largest first
description: >-
  In listed order the pods would need three nodes: 1+1, 3 and 3. Largest first they need two. Worked out from the
  rule, not observed.
pools: [{name: p, resources: {cpu: 4}, boot_time: 1m}]
autoscaler: {kind: karpenter}
jobs: [{name: small, count: 2}, {name: large, count: 2, resources: {cpu: 3}}]
expect:
  - {at: 30s, pools: {p: {launched: 2}}}
