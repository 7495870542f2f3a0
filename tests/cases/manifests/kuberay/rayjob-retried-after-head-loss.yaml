description: >-
  The head is preempted, which fails the attempt. The next has a new cluster, and runs all the tasks again.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect:
  - at: 8m
    jobs: {ray-head: {running: 0, pending: 1}, ray-cpu: {running: 2, pending: 0}, work: {running: 0, completed: 0}}
  - {at: 13m, jobs: {work: {running: 2, pending: 0, completed: 0}}}
  - {at: 24m, jobs: {work: {running: 0, pending: 0, completed: 2}, ray-head: {running: 0, pending: 0}}}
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
apiVersion: v1
kind: Node
metadata: {name: other}
status: {allocatable: {cpu: 1, memory: 64Gi, pods: 110}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ray
  annotations:
    scalescope/tasks: |
      - {name: work, at: 0s, count: 2, resources: {cpu: 4}, runtime: 10m}
spec:
  entrypoint: python main.py
  shutdownAfterJobFinishes: true
  backoffLimit: 1
  rayClusterSpec:
    rayVersion: 2.61.0
    headGroupSpec:
      rayStartParams: {num-cpus: '0'}
      template:
        spec:
          nodeSelector: {role: head}
          containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 1, memory: 2Gi}}}]
    workerGroupSpecs:
      - groupName: cpu
        replicas: 2
        minReplicas: 2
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
  nodeSelector: {role: head}
  containers: [{name: main, image: busybox, resources: {requests: {cpu: 2}}}]
