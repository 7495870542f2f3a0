format: 1
title: Idle workers that keep coming
summary: A Ray job is over, but its workers hold every GPU long afterwards. See why Pending pods start and idle in waves.
minutes: 8

sources:
  - text: Ray issue 45195, on Pending workers when a cluster scales down
    url: https://github.com/ray-project/ray/issues/45195

assumed: |
  The report gives the symptom and its cause. The sizes and times here are made up. We assume that a worker starts in 30s
  and exits in 30s, that the other team's pods cannot preempt Ray's, and that the scheduler tries older pods first.

  The model of KubeRay is worked out from its source, and has not been compared with a real cluster. A changed setting
  applies from the start of the run.

scenario:
  name: Idle workers that keep coming
  duration: 1h
  pools:
    - {name: gpu, initial: 4, resources: {cpu: 8, gpu: 1}}
  scheduler: {kind: kube-scheduler}
  ray_clusters:
    - name: ray
      autoscaler: {head: {cpu: 0}, idle_timeout: 5m}
      pools:
        - {name: gpu, max: 20}
      jobs:
        - {name: score, at: 1m, count: 20, resources: {gpu: 1}, runtime: 2m}
  jobs:
    - {name: ray-head, namespace: ray, resources: {cpu: 1}}
    - {name: ray-gpu, namespace: ray, resources: {cpu: 4, gpu: 1}, startup_time: 30s, grace_period: 30s}
    - {name: training, namespace: other-team, at: 12m, count: 4, resources: {cpu: 4, gpu: 1}, runtime: 15m}

variants:
  brief:
    label: With an idle timeout of 1m
    set: {"ray_clusters[ray].autoscaler.idle_timeout": 1m}

charts: [pods, pending]

stops:
  - title: A burst of tasks
    at: 50s
    charts: [map, pods]
    text: |
      This Kubernetes cluster has 4 nodes with a GPU each, and cannot grow. A Ray cluster runs inside it. Each of its
      **workers** is a pod that takes a GPU, and Ray's autoscaler may ask for 20.

      At 1m, a job will submit 20 tasks that need a GPU each.
    predict:
      question: How many worker pods does Ray ask for?
      choices: [4 pods, 8 pods, 20 pods]
      answer: 20 pods
      reveal:
        at: 5m
        charts: [tasks, pods]
        why: {job: score, question: no_node}
        text: |
          Ray knows nothing of the nodes. 4 pods start, and 16 stay **Pending**. Ray takes those for workers that are
          about to join.

  - title: The job is over
    at: 12m
    text: |
      The 4 workers have run all the tasks by 11m30s. Ray removes a worker after 5m of idleness, but the 16 Pending pods
      are still there.

      At 12m, another team submits `training`, which needs all 4 GPUs.
    predict:
      question: When does training start?
      choices: [At once, At about 17m, At about 42m]
      answer: At about 42m
      reveal:
        at: 45m
        text: |
          Whenever idle workers go, older Pending pods take their place. They join Ray, find no work, and idle for 5m
          in their turn. After 4 such **waves**, `training` starts at 41m50s.

  - title: In the middle of a wave
    at: 20m
    why: {pool: ray/gpu}
    text: |
      A worker's idle timer starts only once it has joined. So Ray removes a pod that it does not need only after the
      pod has had a GPU.

  - title: A shorter timeout
    at: 45m
    variant: brief
    text: |
      With an idle timeout of 1m, `training` starts at 21m50s. There are still 4 waves, and each still has to start,
      idle and exit. Workers are also lost in every short pause between real tasks.

  - title: Stop the waves
    at: 45m
    text: |
      This is the first run again. Give the other team its GPUs sooner, and do not slow the tasks down.
    change:
      controls:
        - {label: Max replicas, path: "ray_clusters[ray].pools[gpu].max", values: [1, 2, 3, 4, 20, 40], solution: 4}
        - label: Idle timeout of pending pods
          path: "ray_clusters[ray].autoscaler.pending_idle_timeout"
          values: {1m: 1m, 10m: 10m, 30m: 30m, Never: null}
      goals:
        - {text: By 12m all 20 tasks are done, at: 12m, figure: "jobs[score].completed", equals: 20}
        - {text: At 15m Ray waits for 0 workers, at: 15m, figure: "ray_clusters[ray].pools[gpu].booting", equals: 0}
        - {text: At 18m all 4 training pods run, at: 18m, figure: "jobs[training].running", equals: 4}
      hint: Either Ray must not ask for pods that cannot start, or it must withdraw them.
      solved: |
        With a max of 4, no pod is ever Pending. With a short timeout for pending pods, Ray deletes those that no task needs.
        Either way there are no waves, and the tasks finish as early as before.

takeaways: |
  - Ray's autoscaler counts a Pending pod as a worker that is on its way, whatever holds the pod back.
  - Surplus pods outlast the work. They start when there is room, and each wave holds it for a whole idle timeout.
  - Set `maxReplicas` to what the cluster or the quota can hold.
  - Or set `RAY_AUTOSCALER_PENDING_NODE_IDLE_TIMEOUT_S` on the autoscaler, if your Ray has it.
