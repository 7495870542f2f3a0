format: 1
name: do-not-disrupt shields a node
description: >-
  The two pods would fit on one node, and are moved only when their 30m are up. Worked out from the rule, not
  observed.
pools: [{name: p, resources: {cpu: 4}, price_per_hour: 1, initial: 2}]
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 2, do_not_disrupt: 30m}]
expect:
  - {at: 30m, pools: {p: {ready: 2}}, jobs: {j: {running: 2, evicted: 0}}}
  - {at: 31m, pools: {p: {ready: 1}}, jobs: {j: {running: 2, evicted: 1}}}
