format: 1
title: Adding 5 nodes, and never scaling down
summary: A Ray 1.3 cluster of 2 workers gets 1,500 tasks, grows to 7 and stays there. Why 7, and what keeps them up?
minutes: 10

sources:
  - text: A user's public report of a Ray 1.3 cluster on minikube that logged "Adding 5 nodes" and never scaled down
  - text: The autoscaler of Ray 1.3.0
    url: https://github.com/ray-project/ray/tree/ray-1.3.0/python/ray/autoscaler

assumed: |
  The report gives the 2 workers, the max of 12, the 1,500 tasks and the 7 workers that were left.

  It does not show its configuration file. We assume 1 CPU on each node, tasks of 0.05s, a boot time of 1m, a min of 2,
  and Ray's default upscaling speed and idle timeout.

  **The real cause is unknown.** The suspects in this lesson are the causes that Ray's code makes possible. The report
  confirms none of them.

scenario:
  name: Adding 5 nodes
  duration: 20m
  pools:
    - {name: worker, resources: {cpu: 1}, min: 2, max: 12, boot_time: 1m}
  autoscaler: {kind: ray, version: "1.3", head: {cpu: 1}, upscaling_speed: 1, idle_timeout: 5m}
  jobs:
    - {name: tasks, queue: root.tasks, at: 10s, count: 1500, resources: {cpu: 1}, runtime: 0.05s}

variants:
  fast:
    label: With an upscaling speed of 4
    set: {autoscaler.upscaling_speed: 4}
  long-tasks:
    label: With tasks of 1s
    set: {"jobs[tasks].runtime": 1s}
  dead:
    label: The autoscaler dies at 2m
    set:
      actions: [{at: 2m, do: stop_autoscaler}]
  not-joined:
    label: The new nodes never join
    set:
      actions: [{at: 0s, do: never_join, pool: worker, count: 5}]
  results:
    label: Tasks of 0.2s whose results are kept
    set: {"jobs[tasks].runtime": 0.2s, "jobs[tasks].keeps_result": true}
  request:
    label: A standing request for 8 CPUs
    set:
      actions: [{at: 0s, do: request_resources, bundles: [{count: 8, resources: {cpu: 1}}]}]
  puzzle:
    label: Another cluster that is stuck at 7 workers
    set:
      autoscaler.idle_timeout: 1h
      actions: [{at: 0s, do: request_resources, bundles: [{count: 8, resources: {cpu: 1}}]}]

stops:
  - title: The report
    at: 20s
    text: |
      A Ray cluster has a **head** node, and **workers** that the autoscaler adds and removes. A user ran Ray 1.3 with 2
      workers and a max of 12, and submitted 1,500 tasks.

      Ray logged `Adding 5 nodes`. They are hatched in the chart while they boot. The tasks finished, but 7 workers
      stayed up.

      We assume 1 CPU on each node, tasks of 0.05s and a boot time of 1m.

  - title: Why 5?
    at: 20s
    text: |
      There is room for 10 more workers, and 897 tasks are pending. Yet Ray launched only 5.
    predict:
      question: Which change would make it launch more at once?
      choices:
        - Raise the max to 100
        - Send 15,000 tasks
        - Raise the upscaling speed from 1 to 4
      answer: Raise the upscaling speed from 1 to 4
      reveal:
        at: 20s
        variant: fast
        text: |
          The number of nodes that may boot at once is the **upscaling speed** times the running workers. This **launch
          limit** is never below 5.

          At the default speed, 1 × 2 is below 5, so the limit is 5. At speed 4, the limit is 4 × 2 = 8. The max and the
          number of tasks play no part.

  - title: Why it stopped at 7
    at: 2m
    text: |
      In this replay, the head and the 2 workers finish every task by 35s. The new workers join at 1m10s and find
      nothing to do.

      Ray adds nodes only for pending tasks. There are none, so it adds no more.

  - title: With more work, more nodes follow
    at: 3m
    variant: long-tasks
    text: |
      Here the tasks are longer, so some are still pending when the first 5 nodes join. Another 5 follow at once, up to
      the max of 12.

      The launch limit caps each step of growth, not the size of the cluster. The reporter saw no further step, so the
      work was over, or the new nodes never joined, or the autoscaler had stopped.

  - title: What should happen next?
    at: 2m
    text: |
      The report's cluster now has 7 workers and nothing to do. The pool's min is 2, and its **idle timeout** is 5m.
    predict:
      question: How many workers does a healthy cluster have at 20m?
      choices: [7 workers, 2 workers, None]
      answer: 2 workers
      reveal:
        at: 20m
        text: |
          A worker that has been idle for over 5m is removed, down to the min. A real Ray 1.3.0 cluster does the same:
          it has 2, then 7, then 2 workers.

          So the stuck workers were not normal. The reporter could not make it happen again, and **the real cause is
          unknown**. The next stops show the possible causes.

  - title: "Suspect: the autoscaler died"
    at: 20m
    variant: dead
    charts: [nodes]
    why: {pool: worker}
    text: |
      In Ray 1.3, a single timeout while reading the cluster's state crashes the autoscaler. Nothing is then left to
      remove the 7 workers.

      **To check:** see whether the autoscaler's log, `monitor.log`, is still growing.

  - title: "Suspect: the nodes never joined"
    at: 20m
    variant: not-joined
    charts: [nodes]
    why: {pool: worker}
    text: |
      The 5 new machines run, but Ray on them never reaches the head. A node's idle timer starts when it joins, so these
      nodes never time out.

      **To check:** Kubernetes lists 7 workers, but `ray status` lists only 2 of them as healthy.

  - title: "Suspect: stored results"
    at: 20m
    variant: results
    charts: [nodes]
    why: {pool: worker}
    text: |
      A large result stays on the node that made it, for as long as the program refers to it. That node is not idle.

      Here the tasks last long enough for 7 workers to run some. Those workers stay, and the 5 that came too late are
      removed.

      **To check:** `ray memory` lists stored objects.

  - title: "Suspect: resources are still requested"
    at: 20m
    variant: request
    charts: [nodes]
    why: {pool: worker}
    text: |
      A program can ask for capacity ahead with `request_resources`. This **standing request** remains after the program
      ends. A request for 8 CPUs holds the head and 7 workers. An actor that was left running holds its node too.

      Or the cluster may simply have had a higher min or a longer idle timeout than we assumed.

  - title: Bring the cluster down
    at: 20m
    variant: puzzle
    charts: [nodes]
    why: {pool: worker}
    text: |
      This cluster is stuck too, and for several reasons. Press **Ask why**, fix what it names, and ask again.
    change:
      controls:
        - {label: Upscaling speed, path: autoscaler.upscaling_speed, values: [0, 1, 4]}
        - {label: Idle timeout, path: autoscaler.idle_timeout, values: [5m, 30m, 1h], solution: 5m}
        - label: Standing request
          path: actions[0].bundles
          values: {Keep it: [{count: 8, resources: {cpu: 1}}], Clear it: []}
          solution: Clear it
      goals:
        - {text: Workers at 20m must be 2, at: 20m, figure: "pools[worker].ready", equals: 2}
      hint: A worker is removed only when nothing needs it and its idle timeout has passed. The upscaling speed only limits growth.
      solved: |
        The request and the long timeout each kept the workers up, so fixing either alone changed nothing.

takeaways: |
  - In Ray 1.3, the launch limit is the upscaling speed times the running workers, and never below 5.
  - A healthy cluster shrinks to its min once the work has ended and the idle timeout has passed.
  - If it does not, look for a dead autoscaler, nodes that never joined, stored results, actors and standing requests.
  - Several causes produce the same chart. The cause in this report was never found.
