format: 1
name: A pod that fits nowhere blocks nobody
description: >-
  The huge pod comes first in the order and stays pending. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}}]
autoscaler: {kind: karpenter}
jobs: [{name: huge, resources: {cpu: 64}}, {name: small}]
expect:
  - {at: 5m, pools: {p: {launched: 1}}, jobs: {huge: {pending: 1}, small: {running: 1}}}
