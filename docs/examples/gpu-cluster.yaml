# Two teams share 32 GPUs through Kueue, on nodes that Karpenter buys. Kubernetes ignores the scalescope/ annotations.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: gpu
  annotations: {scalescope/boot-time: 3m}
spec:
  limits: {nvidia.com/gpu: 32}
  disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 5m}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: node.kubernetes.io/instance-type, operator: In, values: [g5.12xlarge]}
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: a10g}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: vision}
spec:
  cohortName: research
  namespaceSelector: {}
  preemption:
    reclaimWithinCohort: Never
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: a10g
          resources: [{name: nvidia.com/gpu, nominalQuota: 16}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: training, namespace: vision}
spec: {clusterQueue: vision}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: speech}
spec:
  cohortName: research
  namespaceSelector: {}
  preemption:
    reclaimWithinCohort: Never
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: a10g
          resources: [{name: nvidia.com/gpu, nominalQuota: 16}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: training, namespace: speech}
spec: {clusterQueue: speech}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: detector
  namespace: vision
  labels: {kueue.x-k8s.io/queue-name: training}
  annotations: {scalescope/at: 2m, scalescope/runtime: 70m}
spec:
  parallelism: 4
  completions: 4
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: trainer, resources: {limits: {nvidia.com/gpu: 4}}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: tuning
  namespace: vision
  labels: {kueue.x-k8s.io/queue-name: training}
  annotations: {scalescope/at: 12m, scalescope/runtime: 50m}
spec:
  parallelism: 4
  completions: 4
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: trainer, resources: {limits: {nvidia.com/gpu: 4}}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: transcriber
  namespace: speech
  labels: {kueue.x-k8s.io/queue-name: training}
  annotations: {scalescope/at: 25m, scalescope/runtime: 20m}
spec:
  parallelism: 4
  completions: 4
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: trainer, resources: {limits: {nvidia.com/gpu: 4}}}]
