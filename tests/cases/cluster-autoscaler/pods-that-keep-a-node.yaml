format: 1
name: Some pods keep their node
description: >-
  Each node holds one small pod. One is not safe to evict and the other has a budget of 0, so neither node goes.
  Worked out from the rule, not observed.
pools: [{name: a, resources: {cpu: 8}, initial: 2}]
autoscaler: {kind: cluster-autoscaler}
jobs: [{name: pinned, safe_to_evict: false}, {name: budgeted, max_unavailable: 0}]
expect:
  - {at: 1h, pools: {a: {ready: 2}}}
