format: 1
name: The most-pods expander
description: >-
  Six 1-cpu pods go to the medium group, which places all six, where the small group stops at its max. Worked out
  from the rule, not observed.
pools:
  - {name: small, resources: {cpu: 2}, boot_time: 1m, max: 2}
  - {name: medium, resources: {cpu: 8}, boot_time: 1m}
autoscaler: {kind: cluster-autoscaler, expander: most-pods}
jobs: [{name: j, count: 6}]
expect:
  - {at: 30s, pools: {medium: {booting: 1}, small: {booting: 0}}}
