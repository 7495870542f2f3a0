format: 1
name: Without peering there is no ceiling
description: >-
  Worked out from the rule, not observed on the service. The resize that a peered cluster of 16 is refused goes
  through.
duration: 2m
pools:
  - {name: worker, resources: {cpu: 4}, initial: 15}
autoscaler: {kind: vertex, mode: manual}
actions:
  - {at: 1m, do: scale, pool: worker, to: 40}
expect:
  - {at: 1m, pools: {worker: {ready: 40}}}
