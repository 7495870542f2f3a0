description: >-
  Kueue counts 100m for each worker, so all eight are admitted. The init container makes each ask the scheduler for
  200m, so only five fit beside the head.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect: [{at: 3m, jobs: {ray-head: {running: 1, pending: 0}, ray-cpu: {running: 5, pending: 3}}}]
---
apiVersion: v1
kind: Node
metadata: {name: n}
status: {allocatable: {cpu: 2, memory: 64Gi, pods: 110}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: default}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: shared}
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors: [{name: default, resources: [{name: cpu, nominalQuota: 1.8}, {name: memory, nominalQuota: 64Gi}]}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: team, namespace: default}
spec: {clusterQueue: shared}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: ray, labels: {kueue.x-k8s.io/queue-name: team}}
spec:
  rayVersion: 2.61.0
  headGroupSpec:
    rayStartParams: {num-cpus: '0'}
    template:
      spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 1, memory: 2Gi}}}]}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 8
      minReplicas: 8
      maxReplicas: 8
      rayStartParams: {}
      template: {spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 100m}}}]}}
