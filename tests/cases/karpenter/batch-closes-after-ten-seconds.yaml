format: 1
name: A busy batch closes after 10s
description: >-
  A pod every half second keeps the batch open for its longest. Its 21 pods need 6 nodes. Worked out from the rule,
  not observed.
pools: [{name: p, resources: {cpu: 4}, boot_time: 1m}]
autoscaler: {kind: karpenter}
jobs: [{name: j, repeat: {every: 500ms, times: 40}}]
expect:
  - {at: 9.9s, pools: {p: {launched: 0}}}
  - {at: 10s, pools: {p: {launched: 6}}}
  - {at: 2m, pools: {p: {launched: 10}}, jobs: {j: {running: 40}}}
