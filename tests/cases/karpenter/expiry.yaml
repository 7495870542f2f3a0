format: 1
name: Expiry waits for neither a budget nor a replacement
description: >-
  The pod is evicted at 1h and waits for a new node to boot. Worked out from the rule, not observed.
duration: 90m
pools: [{name: p, resources: {cpu: 4}, initial: 1, boot_time: 2m, expire_after: 1h, budgets: [{nodes: 0}]}]
autoscaler: {kind: karpenter}
jobs: [{name: j}]
expect:
  - {at: 59m59s, pools: {p: {launched: 0}}}
  - {at: 1h1m, pools: {p: {terminated: 1, booting: 1}}, jobs: {j: {pending: 1, evicted: 1}}}
  - {at: 1h3m, jobs: {j: {running: 1}}}
