format: 1
name: GPU preemption
question: root.b has taken all 300 GPUs. How long until root.a gets the 100 that it is guaranteed?
description: >-
  root.a waits for its preemption delay of 30s, and then takes GPUs back from root.b. A preempted pod keeps its GPU for
  its grace period, and each of the 25 nodes gives up one pod at a time, so root.a gets its GPUs in waves of 25. A wave
  does not count the GPUs that are already being freed, so it can overshoot: with a guarantee of 60, root.a ends up with
  75.
duration: 5m

sliders:
  - path: scheduler.queues[root.a].guaranteed.gpu
    label: GPUs guaranteed to root.a
    values: [0, 25, 50, 60, 75, 100]
  - path: jobs[filler].grace_period
    label: Grace period of a victim
    values: [0s, 5s, 10s, 20s, 30s, 45s, 1m]

pools:
  - name: gpu
    resources: {cpu: 64, gpu: 12}
    initial: 25
    boot_time: 1m
    price_per_hour: 36

scheduler:
  kind: yunikorn
  queues:
    - {path: root.a, guaranteed: {gpu: 100}, max: {gpu: 300}}
    - {path: root.b, max: {gpu: 300}}

jobs:
  - {name: filler, queue: root.b, count: 600, resources: {cpu: 1, gpu: 1}, grace_period: 30s}
  - {name: owner, queue: root.a, at: 1m, count: 100, resources: {cpu: 1, gpu: 1}}

expect:
  - at: 5m
    queues:
      root.a: {allocated: {gpu: 100}}
      root.b: {allocated: {gpu: 200}, preempted: 100}
