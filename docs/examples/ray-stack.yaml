apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: etl
  annotations:
    scalescope/startup-time: 1m
    scalescope/tasks: |
      - {name: parse, at: 5m, count: 60, resources: {cpu: 1}, runtime: 10m}
spec:
  rayVersion: "2.61.0"
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams: {num-cpus: "0"}
    template:
      spec:
        containers:
          - name: ray
            image: rayproject/ray:2.61.0
            resources: {limits: {cpu: 1, memory: 4Gi}}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 0
      minReplicas: 0
      maxReplicas: 10  # what the budget allows
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: ray
              image: rayproject/ray:2.61.0
              resources: {limits: {cpu: 4, memory: 12Gi}}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: default
spec:
  disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 5m}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5]}
