format: 1
name: Five nodes at a time
question: 1,500 tasks are waiting, and the pool may have 30 nodes. Why does Ray 1.3 add only five, and then wait?
description: >-
  Ray 1.3 limits how many of a pool's nodes may boot at once. The limit is the upscaling speed times the number of
  running nodes, and at least five. So the cluster grows in waves, and each wave waits for the one before it to join.
  Ray reads a speed of 0 as 1, and even the lowest speed allows five nodes.
duration: 20m

sliders:
  - path: autoscaler.upscaling_speed
    label: Upscaling speed
    values: [0, 0.1, 1, 5, 15]
  - path: pools[worker].boot_time
    label: Boot time
    values: [15s, 30s, 1m, 2m, 4m]

pools:
  - name: worker
    resources: {cpu: 4}
    min: 2
    max: 30
    boot_time: 1m
    price_per_hour: 0.19

autoscaler:
  kind: ray
  version: "1.3"
  upscaling_speed: 1
  idle_timeout: 5m

jobs:
  - name: tasks
    queue: root.tasks
    at: 1m
    count: 1500
    runtime: {distribution: uniform, min: 20s, max: 40s}

expect:
  - at: 1m
    pools: {worker: {ready: 2, booting: 5}}
  - at: 2m
    pools: {worker: {ready: 7, booting: 7}}
  - at: 3m
    pools: {worker: {ready: 14, booting: 14}}
  - at: 20m
    pools: {worker: {ready: 2, launched: 28}}
    jobs: {tasks: {completed: 1500}}
