name: Ray on Karpenter
autoscaler: {kind: karpenter}
scheduler: {kind: kube-scheduler}
pools:
  - {name: default, machine_type: m5.xlarge, boot_time: 2m, consolidation_policy: WhenEmpty, consolidate_after: 5m}
ray_clusters:
  - name: ray
    autoscaler: {head: {cpu: 0}, idle_timeout: 3m}
    pools: [{name: cpu, max: 10}]
    jobs: [{name: work, count: 6, runtime: 10m}]
jobs:
  - {name: ray-head, resources: {cpu: 2, memory: 4Gi}, startup_time: 1m}
  - {name: ray-cpu, resources: {cpu: 3, memory: 8Gi}, startup_time: 1m, grace_period: 30s}
