format: 1
name: Scaling on load
question: Why does Ray 1.0 add nodes so slowly under a long queue, and keep idle workers when nothing waits?
description: >-
  Ray 1.0 does not count pending tasks. It adds up how full its nodes are, and keeps enough nodes to bring their
  utilisation down to a target. A queue of any length counts as at most one more busy node, so each round of boots grows
  the cluster by only a fraction. Steady work keeps spare workers up for as long as it runs. With a lower target, the
  cluster grows faster and keeps more spare workers.
duration: 45m

sliders:
  - path: autoscaler.target_utilization_fraction
    label: Target utilisation
    values: [0.5, 0.6, 0.7, 0.8, 0.9, 1]
  - path: autoscaler.idle_timeout
    label: Idle timeout
    values: [1m, 2m, 5m, 10m]

pools:
  - name: worker
    resources: {cpu: 4}
    min: 1
    max: 30
    boot_time: 1m
    price_per_hour: 0.19

autoscaler:
  kind: ray
  version: "1.0"
  head: {cpu: 4}
  target_utilization_fraction: 0.8
  idle_timeout: 5m

jobs:
  - name: burst
    queue: root.burst
    at: 2m
    count: 800
    runtime: {distribution: uniform, min: 40s, max: 80s}
  - name: actors
    queue: root.steady
    kind: actor
    at: 19m
    count: 9
    resources: {cpu: 4}
    runtime: 18m

expect:
  - at: 4m30s
    pools: {worker: {ready: 3, booting: 1}}
  - at: 13m
    pools: {worker: {ready: 30}}
  - at: 30m
    pools: {worker: {ready: 11}}
    jobs: {actors: {running: 9}, burst: {completed: 800}}
  - at: 45m
    pools: {worker: {ready: 1}}
