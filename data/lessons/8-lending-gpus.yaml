format: 1
title: Four teams lend and reclaim GPUs
summary: Under Kueue, idle quota is lent to whoever has work. See when its owner gets it back, and when it does not.
minutes: 8

sources:
  - text: Kueue's manual on ClusterQueues, cohorts and borrowing
    url: https://kueue.sigs.k8s.io/docs/concepts/cluster_queue/
  - text: Kueue's manual on preemption
    url: https://kueue.sigs.k8s.io/docs/concepts/preemption/

assumed: |
  The teams and their jobs are made up. We assume that all jobs have the same priority, and that a preempted pod stops
  at once and starts again from the beginning.

  A changed setting applies from the start of the run.

scenario:
  name: Four teams lend and reclaim GPUs
  duration: 1h
  pools:
    - {name: gpu, initial: 4, resources: {gpu: 8}}
  admission: {kind: kueue}
  scheduler:
    queues:
      - {path: root.lab.vision, nominal_quota: {gpu: 8}, reclaim_within_cohort: Any}
      - {path: root.lab.speech, nominal_quota: {gpu: 8}, reclaim_within_cohort: Any}
      - {path: root.lab.search, nominal_quota: {gpu: 8}}
      - {path: root.lab.ads, nominal_quota: {gpu: 8}, reclaim_within_cohort: Any}
  jobs:
    - {name: experiment, queue: root.lab.vision, controller: Job, at: 2m, resources: {gpu: 4}, runtime: 2h, repeat: {every: 1m, times: 8}}
    - {name: transcribe, queue: root.lab.speech, controller: Job, at: 20m, count: 2, resources: {gpu: 4}, runtime: 2h}
    - {name: rank, queue: root.lab.search, controller: Job, at: 30m, count: 2, resources: {gpu: 4}, runtime: 2h}
    - {name: forecast, queue: root.lab.ads, controller: Job, at: 40m, count: 3, resources: {gpu: 4}, runtime: 2h}

variants:
  kept:
    label: Speech lends nothing
    set: {"scheduler.queues[root.lab.speech].lending_limit.gpu": 0}

charts: [use, pending]

stops:
  - title: Quota that nobody uses
    at: 90s
    charts: [use, map]
    text: |
      The cluster has 32 GPUs. Each team has a **ClusterQueue** with a **nominal quota** of 8, and the queues are in
      the same **cohort**.

      Only vision has work. It is about to submit 8 jobs of 4 GPUs each.
    predict:
      question: How many GPUs does vision get?
      choices: [8 GPUs, 16 GPUs, 32 GPUs]
      answer: 32 GPUs
      reveal:
        at: 15m
        charts: [use, map]
        text: |
          A queue may **borrow** whatever the others in its cohort leave unused. Vision borrows 24 GPUs, which the chart
          shades.

  - title: An owner comes back
    at: 19m
    text: |
      At 20m, speech submits a job of 8 GPUs. No GPU is free.

      Its ClusterQueue has `reclaimWithinCohort: Any`.
    predict:
      question: What happens to the job?
      choices: [It waits for vision to finish, It starts at once, It is rejected]
      answer: It starts at once
      reveal:
        at: 25m
        charts: [use, preemptions]
        text: |
          Speech **reclaims** its quota. Kueue preempts the 2 jobs of vision that it admitted last, and gives the reason
          `InCohortReclamation`. They go back into their queue.

  - title: The default policy
    at: 29m
    text: |
      At 30m, search submits a job of 8 GPUs too. That is exactly its nominal quota, and vision still borrows 16.

      Nobody has set a preemption policy for search.
    predict:
      question: What happens to this job?
      choices: [It waits for vision to finish, It starts at once, It is rejected]
      answer: It waits for vision to finish
      reveal:
        at: 35m
        charts: [pending]
        why: {job: rank, question: no_preemption}
        text: |
          By default a queue lends everything and never reclaims. So a nominal quota alone is no guarantee.

  - title: More than its own
    at: 39m
    text: |
      Ads may reclaim, as speech may. At 40m it submits a job of 3 pods, which need 12 GPUs in all. Its nominal quota
      would hold 2 of them.
    predict:
      question: How many of its pods start?
      choices: [0 pods, 2 pods, 3 pods]
      answer: 0 pods
      reveal:
        at: 45m
        text: |
          Kueue admits a job whole or not at all. This job would have to borrow, and by default a job that borrows may
          not preempt. Its pods are **held**: they do not exist yet, so no autoscaler would buy a node for them.

  - title: Lending less
    at: 25m
    variant: kept
    charts: [use, map]
    text: |
      Here speech has a **lending limit** of 0, so vision stops at 24 GPUs. The job of speech starts without preempting
      anyone, and no work is lost.

      The price is that 8 GPUs stand idle until 20m, while jobs of vision wait.

  - title: Give every team its GPUs
    at: 50m
    text: |
      This is the first run again. Let search and ads start their work, and leave no GPU idle before they do.
    change:
      controls:
        - {label: Search reclaims, path: "scheduler.queues[root.lab.search].reclaim_within_cohort", values: [Never, LowerPriority, Any], solution: Any}
        - {label: Pods of forecast, path: "jobs[forecast].count", values: [2, 3], solution: 2}
        - {label: Vision's borrowing limit, path: "scheduler.queues[root.lab.vision].borrowing_limit", values: {None: {}, Nothing may be borrowed: {gpu: 0}}}
      goals:
        - {text: "At 15m, 32 GPUs are in use", at: 15m, figure: "queues[root].allocated.gpu", equals: 32}
        - {text: "At 35m, search has 8 GPUs", at: 35m, figure: "queues[root.lab.search].allocated.gpu", equals: 8}
        - {text: "At 45m, ads has 8 GPUs or more", at: 45m, figure: "queues[root.lab.ads].allocated.gpu", at_least: 8}
      hint: A job reclaims only if it fits within its queue's nominal quota, and all these jobs have the same priority.
      solved: |
        Each team now has its 8 GPUs as soon as it wants them. Vision paid for borrowing with 6 preempted jobs, so a
        borrower should save checkpoints.

takeaways: |
  - Queues in a cohort lend all their idle quota, unless a lending limit keeps some back.
  - A queue gets lent quota back at once only if `reclaimWithinCohort` allows it. The default is `Never`.
  - Kueue admits a job whole. By default, a job that is larger than its queue's nominal quota cannot reclaim anything.
  - Lending keeps GPUs busy, and the borrower pays in lost work. A lending limit makes the opposite trade.
