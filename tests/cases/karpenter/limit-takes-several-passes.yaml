format: 1
name: A planned node is charged as the largest type
description: >-
  The pods cannot share a node. The first is charged as an m5.8xlarge, the whole limit, though an m5.large is bought,
  so the second waits for the retry 10s later. Worked out from the rule, not observed.
pools:
  - name: p
    boot_time: 1m
    limits: {cpu: 32}
    requirements:
      - {key: karpenter.k8s.aws/instance-family, values: [m5]}
      - {key: karpenter.sh/capacity-type, values: [on-demand]}
autoscaler: {kind: karpenter}
jobs:
  - {name: a, label_selector: {karpenter.k8s.aws/instance-size: "in(large,8xlarge)"}}
  - {name: b, label_selector: {karpenter.k8s.aws/instance-size: xlarge}}
expect:
  - {at: 10s, pools: {p: {launched: 1}}}
  - {at: 30s, pools: {p: {launched: 2}}}
