format: 1
name: A peered cluster created with 16 nodes cannot grow
description: >-
  Worked out from the rule, not observed on the service. With the head, N is 16 and so is M. One more worker is
  refused. The cluster may shrink out of its band, and grow back to 16.
duration: 5m
pools:
  - {name: worker, resources: {cpu: 4}, initial: 15}
autoscaler: {kind: vertex, mode: manual, vpc_peering: true}
actions:
  - {at: 1m, do: scale, pool: worker, to: 16}
  - {at: 2m, do: scale, pool: worker, to: 1}
  - {at: 3m, do: scale, pool: worker, to: 15}
expect:
  - {at: 1m, pools: {worker: {ready: 15, launched: 0}}}
  - {at: 2m, pools: {worker: {ready: 1}}}
  - {at: 3m, pools: {worker: {ready: 15, launched: 14}}}
