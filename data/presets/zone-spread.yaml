format: 1
name: Pending beside empty nodes
question: The api Deployment scales to 12 pods. The cluster has 10 CPUs free, yet 4 pods of 1 CPU stay Pending. Why?
description: >-
  A topology spread constraint lets no zone get more than one api pod ahead of the emptiest. A database takes most of
  zone c, which has room for only two. That holds the other zones at three each, however much room they have. Room in
  zone c, or a looser constraint, starts the rest.
duration: 30m

sliders:
  - path: jobs[api].topology_spread[0].max_skew
    label: maxSkew
    values: [1, 2, 3]
  - path: pools[zone-c].initial
    label: Nodes in zone c
    values: [1, 2]

pools:
  - {name: zone-a, resources: {cpu: 8, memory: 32Gi}, zones: [a], initial: 1, boot_time: 1m, price_per_hour: 0.4}
  - {name: zone-b, resources: {cpu: 8, memory: 32Gi}, zones: [b], initial: 1, boot_time: 1m, price_per_hour: 0.4}
  - {name: zone-c, resources: {cpu: 8, memory: 32Gi}, zones: [c], initial: 1, boot_time: 1m, price_per_hour: 0.4}

scheduler:
  kind: kube-scheduler

jobs:
  - name: database
    namespace: data
    controller: StatefulSet
    resources: {cpu: 6, memory: 24Gi}
    label_selector: {topology.kubernetes.io/zone: c}
  - name: api
    namespace: shop
    controller: Deployment
    labels: {app: api}
    at: 1m
    count: 3
    resources: {cpu: 1, memory: 2Gi}
    topology_spread:
      - {topology_key: topology.kubernetes.io/zone, max_skew: 1, when_unsatisfiable: DoNotSchedule, selector: app=api}

actions:
  - {at: 5m, do: resize, job: api, to: 12}

expect:
  - at: 4m
    jobs: {api: {running: 3, pending: 0}}
  - at: 30m
    jobs: {api: {running: 8, pending: 4}, database: {running: 1}}
