format: 1
name: 200 pods that do not exist
question: The queue reports 200 pods, none is running, and nothing starts. Where did they come from?
description: >-
  This replays YUNIKORN-2950, a fault in v1.5.2. When one pod ends just as another starts, a race can lose the release
  of the first, and the queue then counts that pod for ever. The count creeps up to the queue's max, fewer and fewer
  pods can run, and the nodes are removed. Only a restart of the scheduler corrects the count. The chance of the race is
  assumed here: a real cluster takes far longer to get stuck.
duration: 2h

sliders:
  - path: scheduler.race_chance
    label: Chance of the race
    values: [0, 0.02, 0.05, 0.1, 0.2, 0.3]
  - path: actions[0].at
    label: Scheduler restarts at
    values: [15m, 30m, 1h, 1h30m, 1h45m]

pools:
  - name: workers
    resources: {cpu: 16, memory: 64Gi}
    max: 20
    boot_time: 1m
    price_per_hour: 0.77
    consolidation_policy: WhenEmpty
    consolidate_after: 40m

autoscaler:
  kind: karpenter

scheduler:
  kind: yunikorn
  node_sort: binpacking
  bugs: [YUNIKORN-2950]
  race_chance: 0.2
  queues:
    - {path: root.spark, max: {cpu: 200}}

jobs:
  - name: pods
    queue: root.spark
    count: 1600
    resources: {cpu: 1, memory: 2Gi}
    runtime: 1m

actions:
  - {at: 1h30m, do: restart_scheduler}

expect:
  - at: 1h29m
    queues: {root.spark: {running: 0, reported: {cpu: 200}}}
    pools: {workers: {ready: 0}}
  - at: 2h
    queues: {root.spark: {completed: 1600}}
