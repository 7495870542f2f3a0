format: 1
name: A node gets 15m to arrive
description: >-
  It is given up at 15m. Its group rests for 5m, and after the second failure for 10m. Worked out from the rule, not
  observed.
duration: 1h
pools: [{name: a, resources: {cpu: 1}, boot_time: 16m}]
autoscaler: {kind: cluster-autoscaler}
jobs: [{name: j}]
expect:
  - {at: 19m, pools: {a: {launched: 1, terminated: 1}}}
  - {at: 21m, pools: {a: {launched: 2, booting: 1}}}
  - {at: 44m, pools: {a: {launched: 2, terminated: 2}}}
  - {at: 46m, pools: {a: {launched: 3}}}
