format: 1
name: Expendable pods neither add nodes nor keep them
description: >-
  Their priority is below -10. The node that they fill goes after 10m, and none comes for them. Worked out from the
  rule, not observed.
pools: [{name: a, resources: {cpu: 2}, initial: 1}]
autoscaler: {kind: cluster-autoscaler}
jobs: [{name: j, count: 4, priority: -11}]
expect:
  - {at: 9m, pools: {a: {ready: 1, launched: 0}}, jobs: {j: {running: 2}}}
  - {at: 1h, pools: {a: {ready: 0, launched: 0}}, jobs: {j: {pending: 4}}}
