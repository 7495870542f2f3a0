format: 1
title: Pending beside empty nodes
summary: A Deployment scales up, and some pods stay Pending although nodes have room. See how a spread constraint lets a full zone hold back the others.
minutes: 7

sources:
  - text: Kubernetes' manual on pod topology spread constraints
    url: https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/

assumed: |
  The cluster and its workloads are made up. Each node has 8 CPUs and costs $0.40 an hour. The lesson assumes that no
  autoscaler adds nodes, and that all pods have the same priority, so none preempts another.

  A changed setting applies from the start of the run. In a real cluster, changing a constraint replaces the
  Deployment's pods, and Kubernetes never moves running pods to even out a spread.

scenario:
  name: Pending beside empty nodes
  duration: 10m
  pools:
    - {name: zone-a, resources: {cpu: 8}, zones: [a], initial: 1, price_per_hour: 0.4}
    - {name: zone-b, resources: {cpu: 8}, zones: [b], initial: 1, price_per_hour: 0.4}
    - {name: zone-c, resources: {cpu: 8}, zones: [c], initial: 1, price_per_hour: 0.4}
  scheduler: {kind: kube-scheduler}
  jobs:
    - name: database
      namespace: data
      controller: StatefulSet
      resources: {cpu: 6}
      label_selector: {topology.kubernetes.io/zone: c}
    - name: api
      namespace: shop
      controller: Deployment
      labels: {app: api}
      at: 1m
      count: 3
      resources: {cpu: 1}
      topology_spread:
        - {topology_key: topology.kubernetes.io/zone, max_skew: 1, when_unsatisfiable: DoNotSchedule, selector: app=api}
  actions:
    - {at: 5m, do: resize, job: api, to: 12}

variants:
  more-in-a:
    label: With another node in zone a
    set: {"pools[zone-a].initial": 2}
  anyway:
    label: With ScheduleAnyway
    set: {"jobs[api].topology_spread[0].when_unsatisfiable": ScheduleAnyway}

charts: [map, pending]

stops:
  - title: A pod in each zone
    at: 3m
    charts: [map, use]
    text: |
      This cluster has 3 zones, each with a node of 8 CPUs. The map shows zones a, b and c from left to right. A
      database takes 6 CPUs in zone c.

      The Deployment `api` has 3 pods of 1 CPU. To survive the loss of a zone, it has a **topology spread constraint**
      with a **maxSkew** of 1: no zone may get more than 1 of its pods ahead of the emptiest zone.

  - title: Traffic grows
    at: 4m50s
    charts: [map, use]
    text: |
      At 5m, `api` is scaled from 3 pods to 12. The cluster has 15 CPUs free, and the new pods need only 9.
    predict:
      question: How many pods of api will run?
      choices: [12 pods, 8 pods, 6 pods]
      answer: 8 pods
      reveal:
        at: 8m
        text: |
          Zone c has room for only 2. With a maxSkew of 1, zones a and b must stop at 3 each.

          So 4 pods stay **Pending** while 10 CPUs are free. The full zone sets the limit for all the others.

  - title: Ask why
    at: 8m
    charts: [map, pending]
    why: {job: api, question: pending}
    text: |
      The scheduler checks each node against each rule. A pod is Pending when every node fails some rule, and it need
      not be the same rule.

  - title: Add a node
    at: 8m
    text: |
      Pending pods usually mean that the cluster is too small. So someone adds a node of 8 CPUs, in zone a.
    predict:
      question: How many pods stay Pending?
      choices: [None, 3 pods, 4 pods]
      answer: 4 pods
      reveal:
        at: 8m
        variant: more-in-a
        text: |
          The new node changes nothing but the bill. The constraint counts pods by **zone**, and zone a is already as
          far ahead as it may be.

  - title: Make the rule a preference
    at: 8m
    variant: anyway
    charts: [map, use]
    text: |
      With `whenUnsatisfiable: ScheduleAnyway`, the scheduler still prefers the emptiest zone, but no longer waits for
      it. All 12 pods run.

      The price is an uneven spread. Zones a and b have 5 pods each, so losing either takes away 5 of the 12.

  - title: Keep the rule, and run every pod
    at: 10m
    charts: [map, use]
    text: |
      Your team wants the strict constraint, and will not pay for nodes that do not help.
    change:
      controls:
        - {label: Nodes in zone a, path: "pools[zone-a].initial", values: [1, 2, 3]}
        - {label: Nodes in zone b, path: "pools[zone-b].initial", values: [1, 2, 3]}
        - {label: Nodes in zone c, path: "pools[zone-c].initial", values: [1, 2, 3], solution: 2}
      goals:
        - {text: At 10m all 12 pods of api run, at: 10m, figure: "jobs[api].running", equals: 12}
        - {text: The run costs $0.30 or less, figure: cost, at_most: $0.30}
      hint: Which zone has the fewest pods of api?
      solved: |
        With room in zone c, every zone gets 4 pods. A node autoscaler would do the same, if it may add nodes in that
        zone.

takeaways: |
  - Under `DoNotSchedule`, the zone with the least room limits how many pods every other zone may have.
  - The sign is a FailedScheduling message in which some nodes lack resources, and the rest "didn't match pod topology
    spread constraints".
  - Add room in the emptiest zone. Nodes anywhere else do not help.
  - `ScheduleAnyway`, or a larger maxSkew, starts the pods and gives up some of the protection.
