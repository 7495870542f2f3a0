format: 1
name: A pod's selector narrows the types too
description: >-
  The pod wants an A10G, so a g5.xlarge is bought and not the cheaper g4dn.xlarge. Worked out from the rule, not
  observed.
pools:
  - name: p
    requirements: [{key: karpenter.sh/capacity-type, values: [on-demand]}]
autoscaler: {kind: karpenter}
jobs: [{name: j, resources: {gpu: 1}, label_selector: {karpenter.k8s.aws/instance-gpu-name: a10g}}]
expect:
  - {at: 1h1s, cost: 1.006, jobs: {j: {running: 1}}}
