format: 1
name: The cheapest type that holds the pods
description: >-
  Three 1-cpu pods are too many for an m5.large, so an m5.xlarge is bought, at $0.192 an hour. Worked out from the
  rule, not observed.
pools:
  - name: p
    requirements:
      - {key: karpenter.k8s.aws/instance-family, values: [m5]}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 3}]
expect:
  - {at: 1h1s, cost: 0.192, pools: {p: {launched: 1}}}
