description: >-
  A Job and a Deployment that a quota has refused since 2s do not notice at once that it has room again at 44s. Their retries have
  been coming at doubling delays, and the Job's are the first to come round.
source: kube-scheduler 1.34.3, observed
expect:
  - at: 55s
    jobs: {batch: {running: 0, pending: 1}, web: {running: 0, pending: 1}}
  - at: 74s
    jobs: {batch: {running: 1, pending: 0}, web: {running: 0, pending: 1}}
  - at: 92s
    jobs: {batch: {running: 1, pending: 0}, web: {running: 1, pending: 0}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota}
spec: {hard: {requests.cpu: 2}}
---
apiVersion: v1
kind: Node
metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
status: {allocatable: {cpu: 16, memory: 64Gi, pods: 110}}
---
apiVersion: v1
kind: Pod
metadata: {name: first, annotations: {scalescope/runtime: 44s}}
spec: {restartPolicy: Never, containers: [{name: main, image: app, resources: {requests: {cpu: 2}}}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: batch, annotations: {scalescope/at: 2s, scalescope/runtime: forever}}
spec:
  parallelism: 1
  completions: 1
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {scalescope/at: 2s}}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}
