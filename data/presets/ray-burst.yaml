format: 1
name: A Ray burst
question: 1,500 tasks arrive at once. How fast does Ray add nodes, and when does it give them back?
description: >-
  Ray decides on all the nodes at once but launches only a few in each pass. They boot, work off the backlog, and
  then sit idle, still paid for, until the idle timeout removes them.
duration: 25m

sliders:
  - path: autoscaler.upscaling_speed
    label: Upscaling speed
    values: [0, 0.5, 1, 2, 5]
  - path: autoscaler.idle_timeout
    label: Idle timeout
    values: [30s, 1m, 2m, 5m, 10m]

pools:
  - name: worker
    resources: {cpu: 8, memory: 32Gi}
    min: 2
    max: 40
    boot_time: 90s
    price_per_hour: 0.38

autoscaler:
  kind: ray
  upscaling_speed: 1
  idle_timeout: 5m

jobs:
  - name: burst
    queue: root.burst
    at: 1m
    count: 1500
    resources: {cpu: 1, memory: 2Gi}
    runtime: {distribution: lognormal, mean: 90s, stddev: 30s}
  - name: trickle
    queue: root.trickle
    count: 4
    resources: {cpu: 1, memory: 2Gi}
    runtime: 40s
    repeat: {every: 1m}

expect:
  - at: 8m
    pools: {worker: {ready: 40}}
  - at: 25m
    jobs: {burst: {completed: 1500}}
