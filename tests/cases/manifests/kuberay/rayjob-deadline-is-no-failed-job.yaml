description: >-
  A missed deadline fails the deployment, but Ray never reports the job as FAILED. So the rule on jobStatus does not
  act, and that on jobDeploymentStatus deletes the cluster 10m later.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect:
  - {at: 15m, jobs: {ray-cpu: {running: 2, pending: 0}, work: {running: 2, pending: 0}}}
  - {at: 22m, jobs: {ray-head: {running: 0, pending: 0}, work: {running: 0, pending: 0, completed: 0}}}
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
      - {name: work, at: 1m, count: 2, resources: {cpu: 4}, runtime: 1h}
spec:
  entrypoint: python main.py
  activeDeadlineSeconds: 600
  deletionStrategy:
    deletionRules:
      - {policy: DeleteCluster, condition: {jobStatus: FAILED}}
      - {policy: DeleteCluster, condition: {jobDeploymentStatus: Failed, ttlSeconds: 600}}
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
