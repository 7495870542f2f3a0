format: 1
name: Spot is bought unless it is ruled out
description: >-
  With no requirement on the capacity type, the m5.large costs a quarter of its $0.096. Worked out from the rule, not
  observed.
pools:
  - name: p
    requirements: [{key: karpenter.k8s.aws/instance-family, values: [m5]}]
autoscaler: {kind: karpenter, spot_discount: 0.75}
jobs: [{name: j}]
expect:
  - {at: 1h1s, cost: 0.024}
