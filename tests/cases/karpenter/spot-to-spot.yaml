format: 1
name: Spot to spot needs 15 cheaper types
description: >-
  Both pools have a node that is too large once the short pods end. The m5 family has only four cheaper types. Worked
  out from the rule, not observed.
pools:
  - name: few
    labels: {pool: few}
    requirements: [{key: karpenter.k8s.aws/instance-family, values: [m5]}]
  - {name: many, labels: {pool: many}}
autoscaler: {kind: karpenter, spot_to_spot: true}
jobs:
  - {name: long-few, label_selector: {pool: few}}
  - {name: short-few, label_selector: {pool: few}, count: 20, runtime: 10m}
  - {name: long-many, label_selector: {pool: many}}
  - {name: short-many, label_selector: {pool: many}, count: 20, runtime: 10m}
expect:
  - {at: 1h, pools: {few: {launched: 1}, many: {launched: 2, ready: 1}}}
