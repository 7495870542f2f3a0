format: 1
name: A node is replaced by a cheaper one
description: >-
  Once the short pods end, an m5.large will do. The old node is closed at once, but its pod is evicted only when the
  new one is ready. Worked out from the rule, not observed.
pools:
  - name: p
    boot_time: 1m
    requirements:
      - {key: karpenter.k8s.aws/instance-family, values: [m5]}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
autoscaler: {kind: karpenter}
jobs: [{name: long}, {name: short, count: 20, runtime: 10m}]
expect:
  - {at: 12m, pools: {p: {draining: 1, booting: 1}}, jobs: {long: {running: 1, evicted: 0}}}
  - {at: 13m, pools: {p: {ready: 1, launched: 2, terminated: 1}}, jobs: {long: {running: 1, evicted: 1}}}
