format: 1
name: A gang's placeholders buy all its nodes
description: >-
  The driver and its executors are one gang, so one batch buys room for all nine. Worked out from the rule, not
  observed.
pools: [{name: p, resources: {cpu: 3}, boot_time: 1m}]
autoscaler: {kind: karpenter}
jobs:
  - {name: driver, application: spark}
  - {name: executors, application: spark, count: 8}
expect:
  - {at: 1s, pools: {p: {launched: 3}}}
  - {at: 1m1s, pools: {p: {launched: 3}}, jobs: {driver: {running: 1}, executors: {running: 8}}}
