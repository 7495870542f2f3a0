format: 1
name: An evicted driver takes its application with it
description: >-
  The driver's node expires at 1h, so the executors start again too. Worked out from the rule, not observed.
duration: 3h
pools:
  - {name: drivers, resources: {cpu: 1}, labels: {role: driver}, initial: 1, expire_after: 1h}
  - {name: workers, resources: {cpu: 4}, labels: {role: executor}, initial: 1}
autoscaler: {kind: karpenter}
jobs:
  - {name: driver, application: spark, driver: true, runtime: 90m, label_selector: {role: driver}}
  - {name: executors, application: spark, count: 4, runtime: 90m, label_selector: {role: executor}}
expect:
  - {at: 1h1m, jobs: {driver: {evicted: 1, running: 1}, executors: {restarted: 4, running: 4}}}
  - {at: 1h45m, jobs: {executors: {completed: 0}}}
