format: 1
name: A Ray burst
question: 1,500 tasks arrive at once. How fast does Ray add nodes, and when does it remove them?
description: >-
  Ray decides at once how many nodes it needs, but launches only a few in each pass, and more as more are running. The
  nodes boot and run the backlog. Then they sit idle, and are still paid for, until the idle timeout removes them. A few
  small tasks restart the idle timers of some nodes, so those are removed late. A higher upscaling speed shortens the
  wait at about the same cost. A shorter idle timeout lowers the cost, and makes no task wait longer.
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
    max: 100
    boot_time: 1m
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
    resources: {cpu: 2, memory: 4Gi}
    runtime: {distribution: lognormal, mean: 90s, stddev: 30s}
  - name: trickle
    queue: root.trickle
    count: 4
    resources: {cpu: 1, memory: 2Gi}
    runtime: 40s
    repeat: {every: 1m}

expect:
  - at: 1m
    pools: {worker: {ready: 2, booting: 2}}
  - at: 5m
    pools: {worker: {ready: 100}}
  - at: 13m
    pools: {worker: {ready: 100}}
    jobs: {burst: {completed: 1500}}
  - at: 16m
    pools: {worker: {ready: [3, 20]}}
  - at: 25m
    pools: {worker: {ready: 2, launched: 98}}
