description: >-
  A RayCluster beside Nodes has no tasks unless it is given some, so its workers idle out down to minReplicas.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect:
  - {at: 30s, jobs: {ray-cpu: {running: 3, pending: 0}}}
  - {at: 5m, jobs: {ray-cpu: {running: 1, pending: 0}}}
  - {at: 20m, jobs: {ray-cpu: {running: 1, pending: 0}}}
---
apiVersion: v1
kind: Node
metadata: {name: node-a}
status: {allocatable: {cpu: 64, memory: 512Gi, pods: 110}}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: ray}
spec:
  rayVersion: 2.61.0
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams: {num-cpus: '0'}
    template:
      spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 1, memory: 2Gi}}}]}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 3
      minReplicas: 1
      maxReplicas: 10
      rayStartParams: {}
      template:
        spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 2, memory: 2Gi}}}]}
