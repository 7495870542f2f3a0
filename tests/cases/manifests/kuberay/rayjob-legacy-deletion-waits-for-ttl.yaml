description: >-
  A deletionStrategy with onSuccess waits for ttlSecondsAfterFinished, and here deletes only the workers.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect:
  - {at: 9m, jobs: {ray-head: {running: 1, pending: 0}, ray-cpu: {running: 2, pending: 0}}}
  - {at: 18m, jobs: {ray-head: {running: 1, pending: 0}, ray-cpu: {running: 0, pending: 0}}}
---
apiVersion: v1
kind: Node
metadata: {name: node-a}
status: {allocatable: {cpu: 64, memory: 512Gi, pods: 110}}
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ray
  annotations:
    scalescope/tasks: |
      - {name: work, at: 0s, count: 2, resources: {cpu: 4}, runtime: 5m}
spec:
  entrypoint: python main.py
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  deletionStrategy: {onSuccess: {policy: DeleteWorkers}, onFailure: {policy: DeleteCluster}}
  rayClusterSpec:
    rayVersion: 2.61.0
    headGroupSpec:
      rayStartParams: {num-cpus: '0'}
      template:
        spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 1, memory: 2Gi}}}]}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        rayStartParams: {}
        template:
          spec:
            containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 4, memory: 2Gi}}}]
