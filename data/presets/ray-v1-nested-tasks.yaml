format: 1
name: Three models, ten workers
question: Three models need three workers. Why does Ray's autoscaler v1 start ten, even with an upscaling speed of 0?
description: >-
  Each model submits nested tasks, and the autoscaler adds nodes for those that wait, as it does for any task. v1 reads
  a speed of 0 as not set, and at any speed it may launch five nodes at once. The nested tasks soon finish, and seven
  workers then sit idle until the idle timeout. If the nested tasks request no CPU, no nodes are added for them.
duration: 25m

sliders:
  - path: autoscaler.upscaling_speed
    label: Upscaling speed
    values: [0, 0.0001, 1, 3]
  - path: jobs[model].children.resources.cpu
    label: CPUs for a nested task
    values: [0, 1, 2, 4]

pools:
  - name: worker
    resources: {cpu: 16}
    min: 3
    max: 10
    boot_time: 90s
    price_per_hour: 0.77

autoscaler:
  kind: ray
  version: v1
  upscaling_speed: 0
  idle_timeout: 10m

jobs:
  - name: model
    queue: root.models
    at: 1m
    count: 3
    resources: {cpu: 16}
    runtime: 15m
    children: {count: 60, resources: {cpu: 4}, runtime: 45s}

expect:
  - at: 1m
    pools: {worker: {ready: 3, booting: 5}}
  - at: 12m
    pools: {worker: {ready: 10}}
    jobs: {model: {running: 3}}
  - at: 25m
    pools: {worker: {ready: 3, launched: 7}}
