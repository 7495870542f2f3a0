format: 1
name: A pod must tolerate the pool's taints
description: >-
  The heavier pool serves only the job that tolerates it. Worked out from the rule, not observed.
pools:
  - {name: tainted, resources: {cpu: 4}, weight: 10, taints: [team=ml]}
  - {name: open, resources: {cpu: 4}}
autoscaler: {kind: karpenter}
jobs:
  - {name: ml, resources: {cpu: 4}, tolerations: [team=ml]}
  - {name: other, at: 1m, count: 2, resources: {cpu: 4}}
expect:
  - {at: 2m, pools: {tainted: {ready: 1}, open: {ready: 2}}}
