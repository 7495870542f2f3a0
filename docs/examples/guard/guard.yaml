# A usual day, and what it must come to under any queue file.
format: 1
name: A usual day
duration: 12h

pools:
  - {name: gpu, resources: {cpu: 64, gpu: 8}, min: 4, max: 4, price_per_hour: 30}

scheduler:
  queues: [{path: root.serving}, {path: root.research}]

jobs:
  - {name: training, queue: root.research, count: 48, resources: {cpu: 4, gpu: 1}, runtime: 3h}
  - {name: rush, queue: root.serving, at: 1h, count: 12, resources: {cpu: 4, gpu: 1}, runtime: 1h}

expect:
  - summary:
      cost: {max: 1500}
      undone: 0
      queues:
        root.serving: {wait_p95: {max: 2m}, below_guarantee: {max: 5m}}
        root.research: {lost_hours: {gpu: {max: 20}}}
