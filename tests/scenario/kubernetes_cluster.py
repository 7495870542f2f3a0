"""A scenario that uses every kind of Kubernetes setting."""

from engine import parse_scenario

CLUSTER = parse_scenario("""
name: A shop
duration: 10m
scheduler: {kind: kube-scheduler}
autoscaler: {kind: cluster-autoscaler}
pools:
  - {name: spare, resources: {cpu: 8, memory: 32Gi}, min: 1, max: 3, zones: [a]}
  - name: main
    resources: {cpu: 8, memory: 32Gi}
    min: 3
    max: 6
    zones: [a, b]
    nodes:
      - {name: n1, labels: {topology.kubernetes.io/zone: a, disk: ssd, owner: ann}}
      - {name: n2, labels: {topology.kubernetes.io/zone: b, rack: r2}, taints: [batch]}
      - {name: main-9, labels: {topology.kubernetes.io/zone: b}, unschedulable: true}
jobs:
  - name: web
    namespace: shop
    controller: Deployment
    count: 4
    labels: {app: web, contact: bob}
    running_on: {n1: 1}
    topology_spread: [{max_skew: 1}]
    pod_anti_affinity: [{topology_key: rack, weight: 10}]
  - name: report
    controller: Job
    count: 2
    completions: 4
    runtime: 4m
    tolerations: [batch]
    node_affinity: [{selector: "disk=ssd"}, {selector: "metadata.name in (n2,spare-1)"}]
disruption_budgets: [{name: web, namespace: shop, selector: app=web, min_available: 3}]
resource_quotas: [{name: shop, namespace: shop, hard: {cpu: 20}}]
actions:
  - {at: 5m, do: fail_node, node: n2}
  - {at: 6m, do: resize, job: web, to: 5}
  - {at: 7m, do: fail_node, node: main-9}
sliders: [{path: "pools[main].nodes[n1].labels.disk", label: Disk, values: [ssd, hdd]}]
""")
