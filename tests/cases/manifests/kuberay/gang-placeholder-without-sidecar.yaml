description: >-
  The gang fills the node, but the head's placeholder leaves out the sidecar, so the head stays Pending.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect:
  - at: 5m
    jobs: {ray-head: {running: 0, pending: 1}, ray-cpu: {running: 2, pending: 0}, work: {running: 0, pending: 2}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs, namespace: yunikorn}
data:
  queues.yaml: |
    partitions:
      - name: default
        queues:
          - name: root
            submitacl: "*"
            queues: [{name: team, resources: {max: {vcore: 100}}}]
---
apiVersion: v1
kind: Node
metadata: {name: n}
status: {allocatable: {cpu: 9, memory: 64Gi, pods: 110}}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: ray
  labels:
    yunikorn.apache.org/app-id: ray
    yunikorn.apache.org/queue: root.team
    ray.io/gang-scheduling-enabled: 'true'
  annotations:
    scalescope/tasks: |
      - {name: work, at: 1m, count: 2, resources: {cpu: 4}, runtime: 5m}
spec:
  rayVersion: 2.61.0
  enableInTreeAutoscaling: true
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
        spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 4, memory: 2Gi}}}]}
