format: 1
name: A batch closes after a quiet second
description: >-
  The node is launched 1s after the pod, and the retries while it boots buy no second one. Worked out from the rule,
  not observed.
pools: [{name: p, resources: {cpu: 4}, boot_time: 1m}]
autoscaler: {kind: karpenter}
jobs: [{name: j, at: 10s, count: 3}]
expect:
  - {at: 10.9s, pools: {p: {launched: 0}}}
  - {at: 11s, pools: {p: {launched: 1}}}
  - {at: 71s, pools: {p: {launched: 1, ready: 1}}, jobs: {j: {running: 3}}}
