format: 1
name: My first cluster
duration: 30m

pools:
  - {name: gpu, resources: {cpu: 32, gpu: 4}, max: 2, boot_time: 2m, price_per_hour: 12}

autoscaler: {kind: cluster-autoscaler}

scheduler:
  queues:
    - {path: root.research}
    - {path: root.serving}

jobs:
  - {name: training, queue: root.research, count: 8, resources: {gpu: 1}, runtime: 20m}
  - {name: inference, queue: root.serving, at: 5m, count: 4, resources: {gpu: 1}, runtime: 10m}

expect:
  - {at: 10m, pools: {gpu: {ready: 2}}, jobs: {training: {running: 8}, inference: {pending: 4}}}
