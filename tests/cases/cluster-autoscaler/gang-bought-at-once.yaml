format: 1
name: A gang is bought at once
description: >-
  Its six placeholders are all marked, so one pass buys room for the whole gang. Worked out from the rule, not
  observed.
pools: [{name: a, resources: {gpu: 2}, boot_time: 2m}]
autoscaler: {kind: cluster-autoscaler}
jobs: [{name: j, count: 6, resources: {gpu: 1}, gang: true}]
expect:
  - {at: 1s, pools: {a: {booting: 3}}}
  - {at: 2m, pools: {a: {launched: 3}}, jobs: {j: {running: 6}}}
