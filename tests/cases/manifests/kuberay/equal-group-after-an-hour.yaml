description: >-
  The group of higher priority has no node. After an hour v2 deletes its pods, and turns to the equally good group.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect:
  - {at: 55m, jobs: {ray-b: {running: 0, pending: 2}, ray-a: {running: 0, pending: 0}}}
  - at: 64m
    jobs: {ray-b: {running: 0, pending: 0}, ray-a: {running: 2, pending: 0}, work: {running: 2, pending: 0}}
---
apiVersion: v1
kind: Node
metadata: {name: system, labels: {role: head}}
status: {allocatable: {cpu: 2, memory: 64Gi, pods: 110}}
---
apiVersion: v1
kind: Node
metadata: {name: node-a, labels: {role: worker}}
status: {allocatable: {cpu: 4, memory: 64Gi, pods: 110}}
---
apiVersion: v1
kind: Node
metadata: {name: node-b, labels: {role: worker}}
status: {allocatable: {cpu: 4, memory: 64Gi, pods: 110}}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: ray
  annotations:
    scalescope/tasks: |
      - {name: work, at: 1m, count: 2, resources: {cpu: 4}, runtime: 5m}
spec:
  rayVersion: 2.61.0
  enableInTreeAutoscaling: true
  autoscalerOptions: {version: v2}
  headGroupSpec:
    rayStartParams: {num-cpus: '0'}
    template:
      spec:
        nodeSelector: {role: head}
        containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 1, memory: 2Gi}}}]
  workerGroupSpecs:
    - groupName: a
      replicas: 0
      minReplicas: 0
      maxReplicas: 10
      rayStartParams: {}
      template:
        spec:
          nodeSelector: {role: worker}
          containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 4, memory: 2Gi}}}]
    - groupName: b
      replicas: 0
      minReplicas: 0
      maxReplicas: 10
      rayStartParams: {}
      template:
        spec:
          nodeSelector: {role: nowhere}
          containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 4, memory: 2Gi}}}]
      priority: 5
