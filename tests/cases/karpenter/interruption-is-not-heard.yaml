format: 1
name: With no interruption queue nothing reacts
description: >-
  The pod is lost with its node after 2m, and only then is another bought. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}, spot: true, initial: 1, boot_time: 1m}]
autoscaler: {kind: karpenter, interruption_queue: false}
jobs: [{name: j}]
actions: [{at: 10m, do: interrupt, node: p-1}]
expect:
  - {at: 11m59s, pools: {p: {launched: 0}}, jobs: {j: {evicted: 0}}}
  - {at: 12m5s, pools: {p: {booting: 1}}, jobs: {j: {pending: 1, evicted: 1}}}
