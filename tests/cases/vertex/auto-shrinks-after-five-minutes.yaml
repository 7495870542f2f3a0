format: 1
name: Idle nodes go after five minutes, down to the min
description: >-
  Worked out from the rule, not observed on the service. The second node is launched at 0s and is ready at once.
  Both tasks end at 1m. The first pass at which a node has been idle for longer than 5m is at 6m05s; one node drains
  then and is gone by the next pass, and the min keeps the other.
duration: 20m
pools:
  - {name: worker, resources: {cpu: 4}, min: 1, max: 4}
autoscaler: {kind: vertex}
jobs:
  - {name: tasks, count: 2, resources: {cpu: 4}, runtime: 1m}
expect:
  - {at: 6m, pools: {worker: {ready: 2, terminated: 0}}}
  - {at: 6m10s, pools: {worker: {ready: 1, terminated: 1}}}
  - {at: 20m, pools: {worker: {ready: 1, terminated: 1}}}
