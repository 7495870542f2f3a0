format: 1
name: The guarantee that never arrives
question: Pods keep being preempted for root.a, yet it never gets the 100 GPUs that it is guaranteed. Why?
description: >-
  This replays YUNIKORN-2270, which was fixed in v1.5.0. A pod that preempted in a full cluster did not reserve the
  node, so several pods chose the same victim. Each may preempt only once, but only one GPU was freed for all of them.
  Nine pods that can no longer preempt stay at the front of the queue, so one GPU arrives in each grace period, and
  root.a stops at 91.
duration: 1h

sliders:
  - path: jobs[filler].grace_period
    label: Grace period of a victim
    values: [0s, 5s, 10s, 20s, 30s, 45s, 1m]
  - path: scheduler.queues[root.a].guaranteed.gpu
    label: GPUs guaranteed to root.a
    values: [25, 50, 75, 100]

pools:
  - name: gpu
    resources: {cpu: 64, gpu: 10}
    initial: 30
    boot_time: 1m
    price_per_hour: 30

scheduler:
  kind: yunikorn
  bugs: [YUNIKORN-2270]
  queues:
    - {path: root.a, guaranteed: {gpu: 100}, max: {gpu: 300}}
    - {path: root.b, max: {gpu: 300}}

jobs:
  - {name: filler, queue: root.b, count: 600, resources: {cpu: 1, gpu: 1}, grace_period: 30s}
  - {name: owner, queue: root.a, at: 1m, count: 100, resources: {cpu: 1, gpu: 1}}

expect:
  - at: 1h
    queues: {root.a: {running: 91, pending: 9}}
