format: 1
title: The guarantee that never arrives
summary: A YuniKorn queue is guaranteed 100 GPUs and preempts to get them, yet falls short. See YUNIKORN-2270 before and after the fix.
minutes: 8

sources:
  - text: Apache YuniKorn's issue YUNIKORN-2270
    url: https://issues.apache.org/jira/browse/YUNIKORN-2270
  - text: The pull request that describes and fixes it
    url: https://github.com/apache/yunikorn-core/pull/759

assumed: |
  The report gives the 300 GPUs, both queues' limits, and the 600 and 100 pods. It saw a small, unsteady number of pods
  start.

  We assume 30 nodes of 10 GPUs, 1 CPU for each pod, and a grace period of 30s. With those inputs, the real scheduler
  from before the fix also ended at 91. It picks among equal nodes at random, so it climbs a little faster than this
  replay.

  The same bug can also come from a race for the freed GPU, which is rarer and is left out. "After the fix" is v1.8.0,
  which has later fixes to preemption too.

scenario:
  name: The guarantee that never arrives
  duration: 1h
  pools:
    - {name: gpu, resources: {cpu: 64, gpu: 10}, initial: 30}
  scheduler:
    bugs: [YUNIKORN-2270]
    queues:
      - {path: root.a, guaranteed: {gpu: 100}, max: {gpu: 300}, properties: {preemption.delay: 30s}}
      - {path: root.b, max: {gpu: 300}}
  jobs:
    - {name: filler, queue: root.b, count: 600, resources: {cpu: 1, gpu: 1}, grace_period: 30s}
    - {name: owner, queue: root.a, at: 1m, count: 100, resources: {cpu: 1, gpu: 1}}

variants:
  fixed:
    label: After the fix
    set: {scheduler.bugs: []}

charts: [use, preemptions]

stops:
  - title: A guarantee, and a full cluster
    at: 50s
    charts: [use, pending]
    text: |
      The scheduler YuniKorn shares out 300 GPUs here, with no autoscaler. Queue `root.a` has a **guarantee** of 100,
      shown as a dashed line. Other queues may borrow what it does not use.

      `root.b` has no guarantee. It has submitted 600 pods of 1 GPU each, and holds all 300.

  - title: The guarantee is needed
    at: 1m20s
    charts: [use, pending]
    why: {job: owner, question: no_preemption}
    text: |
      At 1m, `root.a` submits 100 pods. Once a pod has waited 30s, it may **preempt**: it picks a **victim** in
      `root.b`, which is stopped to make room.

      A victim gets a **grace period** to shut down. We assume 30s.

  - title: The first round
    at: 1m29s
    charts: [use, pending]
    text: |
      This is YuniKorn before the fix. In a moment, the first 10 pods in line will each pick a victim. A pod may preempt
      only once.
    predict:
      question: How many GPUs will root.a hold when that grace period is over?
      choices: [10 GPUs, 1 GPU, None]
      answer: 1 GPU
      reveal:
        at: 2m10s
        text: |
          All 10 picked **the same victim**. It was still in its grace period, and nothing marked it or its node as
          taken.

          So 1 GPU came free, and 1 pod started. The other 9 have used their only preemption for nothing. The real
          scheduler breaks ties at random, so it frees a few GPUs.

  - title: Progress is slow
    at: 10m
    text: |
      Only the first 10 pods in line may try to preempt, and 9 of those have used their preemption. That leaves 1 victim
      every 30s. Each freed GPU goes to the oldest pod, so the pod that preempted gets nothing and cannot try again.

      At 10m, `root.a` has 17 GPUs. Pods are still being preempted, so preemption seems to work.

  - title: Progress stops
    at: 1h
    why: {job: owner, question: no_preemption}
    text: |
      In the end, the 9 pods that are left have all used their preemption, and no pod is behind them to free a GPU.
      `root.a` stays at 91 of its 100 GPUs for ever.

  - title: The fix
    at: 1m29s
    variant: fixed
    charts: [use, pending]
    text: |
      Since v1.5.0, a pod that preempts in a full cluster also **reserves** its victim's node. No other pod may preempt
      there until it has started.

      This run is v1.8.0, which also lets every pod in line try. There are 30 nodes.
    predict:
      question: How many grace periods until root.a has its 100 GPUs?
      choices: [1 period, 4 periods, 10 periods]
      answer: 4 periods
      reveal:
        at: 5m
        variant: fixed
        text: |
          Each pod now picks its own victim, on its own node. With 30 nodes, `root.a` climbs to 30, 60, 90 and then 100
          GPUs, at 3m30s.

          Exactly 100 victims are stopped, and no preemption is wasted.

  - title: Deliver the guarantee sooner
    at: 5m
    why: {job: owner}
    text: |
      You run the old release, and `root.a` needs its GPUs quickly.
    change:
      controls:
        - {label: GPUs guaranteed to root.a, path: "scheduler.queues[root.a].guaranteed.gpu", values: [100, 200]}
        - {label: Victims' grace period, path: "jobs[filler].grace_period", values: [10s, 30s, 1m], solution: 10s}
        - label: YuniKorn
          path: scheduler.bugs
          values: {Before the fix: [YUNIKORN-2270], After the fix: []}
          solution: After the fix
      goals:
        - {text: GPUs of root.a at 2m30s must be 100, at: 2m30s, figure: "queues[root.a].allocated.gpu", equals: 100}
      hint: None of these settings lets a pod preempt again. After the fix, what does each round wait for?
      solved: |
        After the upgrade no preemption is wasted, and shorter rounds bring all 100 GPUs by 2m25s. In return, the
        victims get less time to save their work.

takeaways: |
  - A guarantee is not kept free. It is taken back by preemption, after a delay and the victims' grace periods.
  - Before the fix, pods used their only preemption on the same victim, so the queue grew slowly and stopped below its
    guarantee.
  - The sign is a queue that stays below its guarantee with pods pending, while another is above its own.
  - After the fix, each node can have a new victim in every grace period.
