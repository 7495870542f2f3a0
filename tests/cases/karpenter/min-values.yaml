format: 1
name: A node keeps enough types open
description: >-
  Three m5 sizes must remain, so a node takes only the 63 pods that the third largest, the m5.16xlarge, holds.
  Worked out from the rule, not observed.
pools:
  - name: p
    boot_time: 1m
    requirements:
      - {key: karpenter.k8s.aws/instance-family, values: [m5]}
      - {key: node.kubernetes.io/instance-type, operator: Exists, min_values: 3}
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 150}]
expect:
  - {at: 30s, pools: {p: {launched: 3}}}
