format: 1
name: Spot is not replaced by spot
description: >-
  A smaller spot node would do once the short pods end, but that is off by default. Worked out from the rule, not
  observed.
pools:
  - name: p
    requirements: [{key: karpenter.k8s.aws/instance-family, values: [m5]}]
autoscaler: {kind: karpenter}
jobs: [{name: long}, {name: short, count: 20, runtime: 10m}]
expect:
  - {at: 1h, pools: {p: {launched: 1}}, jobs: {long: {evicted: 0}}}
