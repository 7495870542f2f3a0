description: >-
  Ray waits an hour for a group that has no quota, and then asks for it again.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect:
  - {at: 50m, jobs: {ray-big: {running: 0, pending: 1}, ray-small: {running: 0, pending: 0}}}
  - {at: 70m, jobs: {ray-big: {running: 0, pending: 1}, ray-small: {running: 0, pending: 0}}}
---
apiVersion: v1
kind: Node
metadata: {name: node-a}
status: {allocatable: {cpu: 64, memory: 512Gi, pods: 110}}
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
      flavors: [{name: default, resources: [{name: cpu, nominalQuota: 10}, {name: memory, nominalQuota: 64Gi}]}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: team, namespace: default}
spec: {clusterQueue: shared}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: ray
  labels: {kueue.x-k8s.io/queue-name: team}
  annotations:
    kueue.x-k8s.io/elastic-job: 'true'
    scalescope/tasks: |
      - {name: work, at: 1m, count: 16, resources: {cpu: 1}, runtime: 5h}
spec:
  rayVersion: 2.61.0
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams: {num-cpus: '0'}
    template:
      spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 1, memory: 2Gi}}}]}
  workerGroupSpecs:
    - groupName: big
      replicas: 0
      minReplicas: 0
      maxReplicas: 10
      rayStartParams: {}
      template:
        spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 16, memory: 2Gi}}}]}
    - groupName: small
      replicas: 0
      minReplicas: 0
      maxReplicas: 10
      rayStartParams: {}
      template:
        spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 2, memory: 2Gi}}}]}
