format: 1
name: The guarantee that never arrives
question: Victims keep dying, yet root.a never gets the 100 GPUs that it is guaranteed. Why?
description: >-
  YUNIKORN-2270, fixed in v1.5.0. An ask that preempted in a full cluster reserved nothing, so several asks chose
  the same victim. Each spent its one preemption, but only one GPU came free. Nine spent asks stay at the head of
  the line, one GPU arrives per grace period, and root.a stops at 91.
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
