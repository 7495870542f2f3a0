format: 1
name: Two idle timers add up
question: Ray's idle timeout is 10 minutes. Why is a GPU node still paid for 20 minutes after its last task?
description: >-
  Ray removes a worker's pod after 10 idle minutes. Only then is its node empty, so only then do Karpenter's 10 minutes
  begin. The next batch comes too late to use either. With both timers at 1m, the run costs $36 in place of $63, and no
  task waits longer. To keep workers warm, raise Ray's timer: at 40m, only the first batch waits. The sweep on the
  Compare page opens with both timers.
duration: 4h

sliders:
  - path: ray_clusters[ray].autoscaler.idle_timeout
    label: Ray's idle timeout
    values: [1m, 5m, 10m, 20m, 40m]
    sweep: true
  - path: pools[gpu].consolidate_after
    label: Karpenter's consolidateAfter
    values: [1m, 5m, 10m, 20m, 40m]
    sweep: true

pools:
  - {name: cpu, machine_type: m5.xlarge, boot_time: 2m, consolidation_policy: WhenEmpty, consolidate_after: 5m}
  - name: gpu
    machine_type: g5.12xlarge
    taints: [nvidia.com/gpu:NoSchedule]
    boot_time: 3m
    consolidation_policy: WhenEmpty
    consolidate_after: 10m

autoscaler: {kind: karpenter}
scheduler: {kind: kube-scheduler}

ray_clusters:
  - name: ray
    autoscaler: {head: {cpu: 0}, idle_timeout: 10m}
    pools:
      - {name: gpu, max: 4}
    jobs:
      - {name: inference, at: 5m, count: 16, resources: {cpu: 4, gpu: 1}, runtime: 15m, repeat: {every: 50m, times: 4}}

# The pods of the Ray cluster.
jobs:
  - {name: ray-head, resources: {cpu: 2, memory: 8Gi}, startup_time: 1m}
  - name: ray-gpu
    resources: {cpu: 44, memory: 160Gi, gpu: 4}
    tolerations: [nvidia.com/gpu]
    startup_time: 2m

expect:
  - at: 26m
    jobs: {inference: {completed: 16}}
  - at: 35m
    ray_clusters: {ray: {pools: {gpu: {ready: 4}}}}
  - at: 45m
    jobs: {ray-gpu: {running: 0}}
    pools: {gpu: {ready: 4}}
  - at: 47m
    pools: {gpu: {ready: 0}}
