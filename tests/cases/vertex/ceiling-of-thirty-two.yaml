format: 1
name: A peered cluster created with 17 nodes reaches 32 over all its pools
description: >-
  Worked out from the rule, not observed on the service. N is 1 + 10 + 6, so M is 32. With b at 6, a can reach 25
  and not 26. At 3m one request moves 5 nodes from a to b, which keeps the total.
duration: 5m
pools:
  - {name: a, resources: {cpu: 4}, initial: 10}
  - {name: b, resources: {cpu: 8}, initial: 6}
autoscaler: {kind: vertex, mode: manual, vpc_peering: true}
actions:
  - {at: 1m, do: scale, pool: a, to: 26}
  - {at: 2m, do: scale, pool: a, to: 25}
  - {at: 3m, do: scale, pool: b, to: 11}
  - {at: 3m, do: scale, pool: a, to: 20}
expect:
  - {at: 1m, pools: {a: {ready: 10}}}
  - {at: 2m, pools: {a: {ready: 25}, b: {ready: 6}}}
  - {at: 3m, pools: {a: {ready: 20}, b: {ready: 11}}}
