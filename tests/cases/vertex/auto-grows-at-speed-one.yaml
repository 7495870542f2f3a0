format: 1
name: Autoscaling starts at the min and grows at speed 1
description: >-
  Worked out from the rule, not observed on the service. The pool starts with 2 nodes, and 10 tasks that each fill
  one want 8 more, of which the max allows 6. With 2 running, a pass launches 2: at 0s, 5s and 10s. Each boots for a
  minute.
duration: 2m
pools:
  - {name: worker, resources: {cpu: 4}, min: 2, max: 8, boot_time: 1m}
autoscaler: {kind: vertex, mode: auto}
jobs:
  - {name: tasks, count: 10, resources: {cpu: 4}}
expect:
  - {at: 0s, pools: {worker: {ready: 2, booting: 2}}}
  - {at: 5s, pools: {worker: {ready: 2, booting: 4}}}
  - {at: 30s, pools: {worker: {ready: 2, booting: 6}}}
  - {at: 2m, pools: {worker: {ready: 8, launched: 6}}, jobs: {tasks: {running: 8, pending: 2}}}
