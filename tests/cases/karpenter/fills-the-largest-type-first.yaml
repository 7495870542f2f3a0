format: 1
name: One large node before two small ones
description: >-
  40 pods need an m5.24xlarge ($4.608) to share a node, though an m5.8xlarge and an m5.4xlarge would cost half that.
  Worked out from the rule, not observed.
pools:
  - name: p
    requirements:
      - {key: karpenter.k8s.aws/instance-family, values: [m5]}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 40}]
expect:
  - {at: 1h1s, cost: 4.608, pools: {p: {launched: 1}}, jobs: {j: {running: 40}}}
