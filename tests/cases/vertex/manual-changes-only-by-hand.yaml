format: 1
name: Manual scaling follows the actions and not the work
description: >-
  Worked out from the rule, not observed on the service. Pending tasks add no node. The resize at 10m gives 3 more
  after their 3m of boot. All work has ended by 33m, and idle nodes stay. A resize to 0 is refused and one to 1 is
  not.
duration: 1h
pools:
  - {name: worker, resources: {cpu: 4}, initial: 2, boot_time: 3m}
autoscaler: {kind: vertex, mode: manual}
jobs:
  - {name: tasks, count: 5, resources: {cpu: 4}, runtime: 20m}
actions:
  - {at: 10m, do: scale, pool: worker, to: 5}
  - {at: 50m, do: scale, pool: worker, to: 0}
  - {at: 55m, do: scale, pool: worker, to: 1}
expect:
  - {at: 9m, pools: {worker: {ready: 2, booting: 0}}, jobs: {tasks: {pending: 3}}}
  - {at: 10m, pools: {worker: {ready: 2, booting: 3}}}
  - {at: 13m, pools: {worker: {ready: 5}}, jobs: {tasks: {running: 5}}}
  - {at: 54m, pools: {worker: {ready: 5, terminated: 0}}, jobs: {tasks: {completed: 5}}}
  - {at: 55m, pools: {worker: {ready: 1, terminated: 4}}}
