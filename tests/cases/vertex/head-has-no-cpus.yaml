format: 1
name: The head is billed but offers no CPUs
description: >-
  Worked out from the rule, not observed on the service. The head is an n1-standard-16, yet of 5 one-CPU tasks only
  the 4 that fit on the worker run. An ask for 40Gi of memory and no CPU is too large for the worker's 15Gi and runs
  on the head. An hour costs 0.76 + 0.19.
duration: 1h
pools:
  - {name: worker, machine_type: n1-standard-4, initial: 1}
autoscaler: {kind: vertex, mode: manual, head_machine_type: n1-standard-16}
jobs:
  - {name: tasks, count: 5, resources: {cpu: 1}}
  - {name: cache, resources: {memory: 40Gi}}
expect:
  - at: 1h
    cost: [0.949, 0.951]
    jobs: {tasks: {running: 4, pending: 1}, cache: {running: 1}}
