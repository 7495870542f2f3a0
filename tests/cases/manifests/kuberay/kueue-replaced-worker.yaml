description: >-
  A worker of an elastic cluster is preempted. Its replacement needs no new quota, and starts once there is room.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect:
  - {at: 8m, jobs: {ray-cpu: {running: 1, pending: 1, preempted: 1}}}
  - {at: 13m, jobs: {ray-cpu: {running: 2, pending: 0}, work: {running: 2, pending: 0}}}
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
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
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
      - {name: work, at: 1m, count: 2, resources: {cpu: 4}, runtime: 20m}
spec:
  rayVersion: 2.61.0
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams: {num-cpus: '0'}
    template:
      spec:
        nodeSelector: {role: head}
        containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 1, memory: 2Gi}}}]
  workerGroupSpecs:
    - groupName: cpu
      replicas: 0
      minReplicas: 0
      maxReplicas: 2
      rayStartParams: {}
      template:
        spec:
          nodeSelector: {role: worker}
          containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 4, memory: 2Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: urgent, annotations: {scalescope/at: 5m, scalescope/runtime: 5m}}
spec:
  priorityClassName: high
  restartPolicy: Never
  nodeSelector: {role: worker}
  containers: [{name: main, image: busybox, resources: {requests: {cpu: 4}}}]
