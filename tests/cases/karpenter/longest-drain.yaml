format: 1
name: A drain waits for do-not-disrupt, up to its limit
description: >-
  The node expires at 1h, and the shielded pod runs on for the 10m that a drain may last. Worked out from the rule,
  not observed.
duration: 90m
pools: [{name: p, resources: {cpu: 4}, initial: 1, expire_after: 1h, termination_grace_period: 10m}]
autoscaler: {kind: karpenter}
jobs: [{name: j, do_not_disrupt: true}]
expect:
  - {at: 1h9m59s, pools: {p: {draining: 1}}, jobs: {j: {evicted: 0}}}
  - {at: 1h10m, pools: {p: {terminated: 1}}, jobs: {j: {evicted: 1}}}
