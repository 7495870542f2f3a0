format: 1
name: Workers merged with the head may be scaled to 0
description: >-
  Worked out from the rule, not observed on the service. The head keeps the merged pool at 1, so its workers may all
  go. The other pool may not.
duration: 5m
pools:
  - {name: same, machine_type: n1-standard-16, initial: 2}
  - {name: other, machine_type: n1-standard-8, initial: 2}
autoscaler: {kind: vertex, mode: manual, head_machine_type: n1-standard-16}
actions:
  - {at: 1m, do: scale, pool: same, to: 0}
  - {at: 2m, do: scale, pool: other, to: 0}
expect:
  - {at: 0s, pools: {same: {ready: 2}, other: {ready: 2}}}
  - {at: 5m, pools: {same: {ready: 0}, other: {ready: 2}}}
