format: 1
name: Requirements narrow the types
description: >-
  Category c, above generation 5, not Graviton and with 16 cores or more leaves the c6a.4xlarge as the cheapest.
  Worked out from the rule, not observed.
pools:
  - name: p
    requirements:
      - {key: karpenter.k8s.aws/instance-category, values: [c]}
      - {key: karpenter.k8s.aws/instance-generation, operator: Gt, values: [5]}
      - {key: kubernetes.io/arch, operator: NotIn, values: [arm64]}
      - {key: karpenter.k8s.aws/instance-cpu, operator: Gte, values: [16]}
      - {key: karpenter.k8s.aws/instance-gpu-count, operator: DoesNotExist}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
autoscaler: {kind: karpenter}
jobs: [{name: j}]
expect:
  - {at: 1h1s, cost: 0.612}
