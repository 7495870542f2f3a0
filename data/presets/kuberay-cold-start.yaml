format: 1
name: A cold start through every layer
question: Eight GPU tasks are sent to Ray on a Kubernetes cluster with no nodes. Why do they wait 10 minutes?
description: >-
  The waits add up. Karpenter buys a node for Ray's head, which is up at 3m. Only then does Ray ask for two workers.
  Kueue admits their pods at once, their GPU nodes boot for 3m, and they pull their image for 4m. With a min of two
  workers, all the nodes boot together and the tasks start at 7m, but the GPU nodes are never removed.
duration: 35m

sliders:
  - path: jobs[ray-gpu].startup_time
    label: A worker's image pull
    values: [30s, 1m, 2m, 4m, 8m]
  - path: ray_clusters[ray].pools[gpu].min
    label: Min GPU workers
    values: [0, 1, 2]

pools:
  - {name: cpu, machine_type: m5.xlarge, boot_time: 2m, consolidation_policy: WhenEmpty, consolidate_after: 5m}
  - name: gpu
    machine_type: g5.12xlarge
    taints: [nvidia.com/gpu:NoSchedule]
    boot_time: 3m
    consolidation_policy: WhenEmpty
    consolidate_after: 5m

autoscaler: {kind: karpenter}

admission:
  kind: kueue
  flavors: [{name: default}]

scheduler:
  queues:
    - path: root.ml
      flavors:
        - {name: default, nominal_quota: {cpu: 100, memory: 400Gi, gpu: 8}}

ray_clusters:
  - name: ray
    autoscaler: {head: {cpu: 0}, idle_timeout: 2m}
    pools:
      - {name: gpu, max: 2}
    jobs:
      - {name: embed, count: 8, resources: {cpu: 4, gpu: 1}, runtime: {distribution: uniform, min: 8m, max: 12m}}

# The pods of the Ray cluster.
jobs:
  - {name: ray-head, queue: root.ml, resources: {cpu: 2, memory: 8Gi}, startup_time: 1m, elastic: true}
  - name: ray-gpu
    queue: root.ml
    resources: {cpu: 44, memory: 160Gi, gpu: 4}
    tolerations: [nvidia.com/gpu]
    startup_time: 4m

expect:
  - at: 3m
    jobs: {ray-head: {running: 1}, ray-gpu: {pending: 0}}
  - at: 4m
    pools: {gpu: {booting: 2}}
    jobs: {ray-gpu: {pending: 2}}
  - at: 10m
    ray_clusters: {ray: {pools: {gpu: {booting: 2}}}}
    jobs: {ray-gpu: {running: 2}, embed: {pending: 8}}
  - at: 11m
    jobs: {embed: {running: 8}}
  - at: 35m
    pools: {gpu: {ready: 0}}
