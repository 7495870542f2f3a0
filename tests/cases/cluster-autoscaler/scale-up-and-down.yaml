format: 1
name: Nodes come for pending pods and go when they are unneeded
description: >-
  The pass at 10s packs ten 1-cpu pods onto three 4-cpu nodes, and does not buy them again while they boot. The pods
  end at 6m10s, and the nodes go after 10m of being unneeded. Worked out from the rule, not observed.
pools: [{name: a, resources: {cpu: 4}, boot_time: 1m, price_per_hour: 3.6}]
autoscaler: {kind: cluster-autoscaler}
jobs: [{name: j, at: 3s, count: 10, runtime: 5m}]
expect:
  - {at: 9s, pools: {a: {launched: 0}}}
  - {at: 1m, pools: {a: {booting: 3, launched: 3}}}
  - {at: 16m, pools: {a: {ready: 3}}, jobs: {j: {completed: 10}}}
  - {at: 17m, cost: 2.88, pools: {a: {ready: 0, terminated: 3}}}
