format: 1
name: Weight picks the pool, and price does not
description: >-
  The heavier pool is used though it is dearer. At its limit it passes pods on, and of two equal pools the later name
  wins. Worked out from the rule, not observed.
pools:
  - {name: a, resources: {cpu: 4}, price_per_hour: 1}
  - {name: b, resources: {cpu: 4}, price_per_hour: 2}
  - {name: heavy, resources: {cpu: 4}, price_per_hour: 9, weight: 10, limits: {cpu: 4}}
autoscaler: {kind: karpenter}
jobs: [{name: j, count: 3, resources: {cpu: 4}}]
expect:
  - {at: 1m, pools: {heavy: {ready: 1}, b: {ready: 2}, a: {ready: 0}}}
