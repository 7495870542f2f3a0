format: 1
name: The least-waste expander
description: >-
  Six 1-cpu pods go to the small group, which leaves no CPU idle. Worked out from the rule, not observed.
pools:
  - {name: small, resources: {cpu: 2}, boot_time: 1m}
  - {name: medium, resources: {cpu: 8}, boot_time: 1m}
autoscaler: {kind: cluster-autoscaler, expander: least-waste}
jobs: [{name: j, count: 6}]
expect:
  - {at: 30s, pools: {small: {booting: 3}, medium: {booting: 0}}}
