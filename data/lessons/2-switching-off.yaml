format: 1
title: Switching the autoscaler off
summary: 3 models need 3 workers, but Ray starts 10 and leaves 7 idle. Can the upscaling speed stop it?
minutes: 10

sources:
  - text: A user's public thread "Switch off autoscaler", about Ray 1.2 or a little later
  - text: The autoscaler of Ray 1.3.0
    url: https://github.com/ray-project/ray/tree/ray-1.3.0/python/ray/autoscaler

assumed: |
  The thread gives the 3 models, the max of 10, the 7 idle workers and the speeds that were tried. It says that the
  models start nested tasks, but not how many or how large.

  We assume 20 nested tasks for each model, each of 16 CPUs and 1m, on workers of 16 CPUs that boot in 2m. The models'
  sizes and runtimes are assumed too, and the autoscaler is that of Ray 1.3.

  What added the spare worker in the thread is unknown.

scenario:
  name: Switching the autoscaler off
  duration: 30m
  pools:
    - {name: worker, resources: {cpu: 16, memory: 64Gi}, min: 0, max: 10, initial: 3, boot_time: 2m}
  autoscaler: {kind: ray, version: "1.3", upscaling_speed: 1, idle_timeout: 5m}
  jobs:
    - name: models
      queue: root.models
      count: 3
      resources: {cpu: 16, memory: 48Gi}
      runtime: 30m
      children: {count: 20, resources: {cpu: 16}, runtime: 1m}

variants:
  plain:
    label: The models alone
    set: {"jobs[models].children": null, "jobs[models].at": 6s}
  zero:
    label: With an upscaling speed of 0
    set: {autoscaler.upscaling_speed: 0}
  tiny:
    label: With an upscaling speed of 0.0001
    set: {autoscaler.upscaling_speed: 0.0001}
  few:
    label: Speed 0.0001, and a single nested task has to wait
    set:
      autoscaler.upscaling_speed: 0.0001
      jobs:
        - {name: models, queue: root.models, count: 2, resources: {cpu: 16, memory: 48Gi}, runtime: 30m}
        - name: parent
          queue: root.models
          resources: {cpu: 16, memory: 48Gi}
          runtime: 30m
          children: {count: 2, resources: {cpu: 16}, runtime: 1m}
  double-count:
    label: Speed 0.0001, and demand that is 5s old
    set:
      autoscaler.upscaling_speed: 0.0001
      jobs[models].children: null
      pools[worker].initial: 2
      faults.demand_lag: 5s
  recipe:
    label: Models that come and end at different times
    set:
      pools[worker]: {name: worker, resources: {cpu: 16, model: 1}, min: 3, max: 10, boot_time: 2m}
      jobs:
        - {name: short, queue: root.short, resources: {cpu: 16, model: 0}, runtime: 5m, children: &nested {count: 4, resources: {cpu: 16}, runtime: 5m}}
        - {name: medium, queue: root.medium, at: 3m, resources: {cpu: 16, model: 0}, runtime: 10m, children: *nested}
        - {name: long, queue: root.long, at: 3m, resources: {cpu: 16, model: 0}, runtime: 15m, children: *nested}

stops:
  - title: The report
    at: 12m
    charts: [nodes, use]
    text: |
      A user trained 3 models on Ray, each on a worker of its own. The cluster grew to its max of 10 workers, and 7 of
      them sat idle.

      The user wanted to switch the autoscaler off. First, why did it add anything?

  - title: Is it the busy CPUs?
    at: 9s
    variant: plain
    charts: [nodes, use]
    text: |
      Here the 3 models have just started, and do nothing but train. They reserve all 48 CPUs of the 3 workers, so the
      cluster is completely full.
    predict:
      question: What does the autoscaler do?
      choices: [It grows to the max, It adds a spare worker, Nothing]
      answer: Nothing
      reveal:
        at: 12m
        variant: plain
        charts: [nodes, use]
        text: |
          The cluster stays at 3 workers. Ray never looks at how busy the CPUs are. It adds nodes only for **pending**
          tasks, and here none is pending.

          So in the report, something must have been waiting.

  - title: Nested tasks were waiting
    at: 12m
    text: |
      The models started Ray tasks of their own. We assume 20 each, and that each takes a whole worker.

      A model that waits for its **nested tasks** releases its CPUs to them, so 3 ran and 57 were pending. Ray added 5
      workers, then 2 more.

      By 9m the nested tasks were done, which left 7 workers idle until the idle timeout passed.

  - title: Set the speed to 0
    at: 12m
    text: |
      The **upscaling speed** says how fast the cluster may grow. It was 1 in this run. The user set it to 0.
    predict:
      question: How many workers are up at 12m with that speed?
      choices: [3 workers, 4 workers, 10 workers]
      answer: 10 workers
      reveal:
        at: 12m
        variant: zero
        text: |
          Nothing has changed. Ray reads a speed of 0 as "not set", and uses its default of 1.

  - title: Then make it tiny
    at: 12m
    variant: zero
    text: |
      A speed of 0.0001 cannot be taken for "not set". The user tried that next.
    predict:
      question: How many workers does Ray launch in its first step?
      choices: [None, 1 worker, 5 workers]
      answer: 5 workers
      reveal:
        at: 12m
        variant: tiny
        text: |
          The launch limit is the speed times the running workers, but **never below 5**. So this run also goes from 3
          workers to 8 and then to 10.

          The speed limits each step of growth, not the cluster's size. No speed switches scaling off.

  - title: The spare worker
    at: 5m
    variant: few
    text: |
      Yet at 0.0001, the user saw just 1 extra worker. The speed cannot explain that, since it allowed 5.

      1 extra worker means that the pending tasks fitted on a single worker. Here a single nested task has to wait. It
      finishes before its worker has booted, and that worker joins with nothing to do.

  - title: Or a task was counted twice
    at: 5m
    variant: double-count
    text: |
      Ray samples what runs and what is pending separately. A task that has just started can show up in both.

      Here there are no nested tasks. The last model starts on a new worker, and is still reported as pending. Ray
      launches 1 spare worker for it.

      Either cause adds the spare worker at any speed. We do not know which was behind the report.

  - title: A node for each model
    at: 30m
    variant: recipe
    why: {pool: worker}
    text: |
      The user really wanted a worker for each model, to be removed when that model ends. Each worker now also offers 1
      of a **custom resource**: a token that a task can request.
    change:
      controls:
        - {label: Min workers, path: "pools[worker].min", values: [0, 3], solution: 0}
        - {label: Idle timeout, path: autoscaler.idle_timeout, values: [1m, 5m], solution: 1m}
        - label: CPUs of a nested task
          path: ["jobs[short].children.resources.cpu", "jobs[medium].children.resources.cpu", "jobs[long].children.resources.cpu"]
          values: [0, 16]
          solution: 0
        - label: Models request the custom resource
          path: ["jobs[short].resources.model", "jobs[medium].resources.model", "jobs[long].resources.model"]
          values: {"No": 0, "Yes": 1}
          solution: "Yes"
      goals:
        - {text: Workers at 10m must be 3, at: 10m, figure: "pools[worker].ready", equals: 3}
        - {text: Workers at 15m must be 2, at: 15m, figure: "pools[worker].ready", equals: 2}
        - {text: Workers at 30m must be 0, at: 30m, figure: "pools[worker].ready", equals: 0}
      hint: |
        Nested tasks that request nothing are never pending. But a waiting model releases its CPUs, so another model can
        start on its worker. It never releases a custom resource.
      solved: |
        Nested tasks that request nothing add no nodes. The custom resource keeps other models off a worker. A min of 0
        and a short timeout let each worker be removed.

takeaways: |
  - Pending tasks add nodes. Busy CPUs do not.
  - No upscaling speed switches scaling off: 0 is read as 1, and 0.0001 still allows 5 nodes at once. Even today's
    autoscaler, v2, keeps launching at speed 0.
  - To keep the cluster at a fixed size, make its min and max equal. But then no worker is removed when its model ends.
  - To have a worker removed when its model ends, use a min of 0 and a short idle timeout. Give each worker a custom
    resource of 1, have each model request it, and run nested tasks with `num_cpus=0`.
