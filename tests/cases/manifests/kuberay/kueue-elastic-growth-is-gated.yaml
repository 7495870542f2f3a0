description: >-
  Ray asks for three more workers. One would fit the quota, but growth is admitted whole, and gated pods buy no node.
source: worked out from the source of KubeRay 1.7.0, Ray 2.61.0 and Kueue 0.19.2, not observed
expect:
  - at: 10m
    jobs: {ray-cpu: {running: 1, pending: 3}, work: {running: 3, pending: 9}}
    pools: {default: {ready: 2, launched: 2}}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default, annotations: {scalescope/boot-time: 1m}}
spec:
  disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 2m, budgets: [{nodes: 100%}]}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: node.kubernetes.io/instance-type, operator: In, values: [m5.xlarge]}
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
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
      - {name: work, at: 3m, count: 12, resources: {cpu: 1}, runtime: 30m}
spec:
  rayVersion: 2.61.0
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams: {num-cpus: '0'}
    template:
      spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 2, memory: 2Gi}}}]}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 1
      minReplicas: 1
      maxReplicas: 10
      rayStartParams: {}
      template:
        spec: {containers: [{name: ray, image: 'rayproject/ray:2.61.0', resources: {limits: {cpu: 3, memory: 2Gi}}}]}
