format: 1
name: Four teams lend and reclaim GPUs
question: Four teams share 48 GPUs under Kueue. How much should one be allowed to borrow?
description: >-
  The teams' ClusterQueues form one cohort, with quota in A100s and L4s. Vision borrows what the others leave idle, and
  loses work when they reclaim it. A borrowing limit saves that work, but leaves GPUs idle. The Compare page runs the
  same teams under YuniKorn.
duration: 8h

sliders:
  - path: scheduler.queues[root.lab.vision].flavors[a100].borrowing_limit.gpu
    label: A100s that vision may borrow
    values: [0, 8, 16, 24]
  - path: scheduler.queues[root.lab.speech].reclaim_within_cohort
    label: Speech reclaims
    values: [Never, Any]

pools:
  - {name: a100, initial: 4, resources: {cpu: 96, gpu: 8}, labels: {gpu-model: a100}, price_per_hour: 22}
  - {name: l4, initial: 4, resources: {cpu: 48, gpu: 4}, labels: {gpu-model: l4}, price_per_hour: 4.6}

admission:
  kind: kueue
  flavors:
    - {name: a100, node_labels: {gpu-model: a100}}
    - {name: l4, node_labels: {gpu-model: l4}}

scheduler:
  queues:
    - path: root.lab.vision
      reclaim_within_cohort: Any
      flavors:
        - {name: a100, nominal_quota: {gpu: 8}, borrowing_limit: {gpu: 24}}
        - {name: l4, nominal_quota: {gpu: 4}}
    - path: root.lab.speech
      reclaim_within_cohort: Any
      flavors:
        - {name: a100, nominal_quota: {gpu: 16}}
    - path: root.lab.search
      reclaim_within_cohort: Any
      flavors:
        - {name: a100, nominal_quota: {gpu: 8}}
        - {name: l4, nominal_quota: {gpu: 4}}
    - path: root.lab.ads
      reclaim_within_cohort: Any
      flavors:
        - {name: l4, nominal_quota: {gpu: 8}, lending_limit: {gpu: 4}}

jobs:
  # Many independent experiments, which take whichever GPUs there are.
  - name: experiments
    queue: root.lab.vision
    controller: Job
    resources: {gpu: 4}
    runtime: {distribution: uniform, min: 70m, max: 110m}
    checkpoint_every: 30m
    repeat: {every: 6m, times: 30}
  # Distributed training: both pods are admitted together, or neither.
  - name: pretraining
    queue: root.lab.speech
    controller: Job
    at: 80m
    count: 2
    resources: {gpu: 8}
    runtime: 80m
    stops_as_a_whole: true
    repeat: {every: 3h, times: 2}
  - name: ranking
    queue: root.lab.search
    controller: Job
    at: 2h
    count: 2
    resources: {gpu: 4}
    label_selector: {gpu-model: a100}
    runtime: 45m
    repeat: {every: 90m, times: 4}
  # The lending limit keeps 4 GPUs free for these, so they start without preempting anyone.
  - name: scoring
    queue: root.lab.ads
    controller: Job
    at: 30m
    resources: {gpu: 4}
    runtime: 20m
    repeat: {every: 1h, times: 7}

expect:
  - summary:
      undone: 0
      queues:
        root.lab.vision: {preempted: {min: 1}}
        root.lab.speech: {wait_max: {max: 1m}}
        root.lab.ads: {wait_max: {max: 1m}}
