format: 1
name: The least-nodes expander
description: >-
  Six 1-cpu pods go to the medium group, which needs one node. Worked out from the rule, not observed.
pools:
  - {name: small, resources: {cpu: 2}, boot_time: 1m}
  - {name: medium, resources: {cpu: 8}, boot_time: 1m}
autoscaler: {kind: cluster-autoscaler, expander: least-nodes}
jobs: [{name: j, count: 6}]
expect:
  - {at: 30s, pools: {medium: {booting: 1}, small: {booting: 0}}}
