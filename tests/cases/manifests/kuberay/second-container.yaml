description: >-
  Only the first container is offered to Ray, but the pod requests both, so two of four workers fit.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect: [{at: 3m, jobs: {ray-cpu: {running: 2, pending: 2}, work: {running: 2, pending: 2}}}]
---
apiVersion: v1
kind: Node
metadata: {name: n}
status: {allocatable: {cpu: 8, memory: 64Gi, pods: 110}}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: ray
  annotations:
    scalescope/tasks: |
      - {name: work, at: 1m, count: 4, resources: {cpu: 1}, runtime: 5m}
spec:
  rayVersion: 2.61.0
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams: {num-cpus: '0'}
    template:
      spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 1, memory: 2Gi}}}]}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 0
      minReplicas: 0
      maxReplicas: 10
      rayStartParams: {}
      template:
        spec:
          containers:
            - {name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 1, memory: 2Gi}}}
            - {name: log, resources: {requests: {cpu: 2}}}
