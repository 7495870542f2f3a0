format: 1
name: One large node before two small ones
description: >-
  34 pods need an m5.12xlarge ($2.304) to share a node, though an m5.8xlarge and an m5.xlarge would cost $1.728.
  Worked out from the rule, not observed.
pools:
  - name: p
    requirements:
      - {key: karpenter.k8s.aws/instance-family, values: [m5]}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 34}]
expect:
  - {at: 1h1s, cost: 2.304, pools: {p: {launched: 1}}, jobs: {j: {running: 34}}}
