apiVersion: batch/v1
kind: Job
metadata: {name: train, namespace: vision}
spec:
  parallelism: 4
  template:
    metadata:
      labels: {yunikorn.apache.org/queue: root.research, applicationId: train-1}
      annotations:
        yunikorn.apache.org/task-group-name: workers
        yunikorn.apache.org/schedulingPolicyParameters: placeholderTimeoutInSeconds=90 gangSchedulingStyle=Hard
        yunikorn.apache.org/task-groups: '[{"name": "workers", "minMember": 4, "minResource": {"cpu": "2", "nvidia.com/gpu": 1}}]'
    spec:
      priorityClassName: urgent
      tolerations: [{key: gpu, operator: Exists}]
      containers:
        - name: main
          command: [sh, -c, sleep 600]
          resources: {requests: {cpu: 2}, limits: {cpu: 4, nvidia.com/gpu: 1}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: urgent
  annotations: {yunikorn.apache.org/allow-preemption: "false"}
value: 500
preemptionPolicy: Never
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  template:
    spec:
      affinity:
        podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}
      containers: [{name: web, resources: {requests: {cpu: 250m, memory: 512Mi}}}]
---
apiVersion: v1
kind: Service
metadata: {name: web}
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: etl}
spec:
  type: Python
  batchScheduler: yunikorn
  batchSchedulerOptions: {queue: root.batch}
  driver: {cores: 1, memory: 512m}
  executor: {instances: 3, cores: 2, coreRequest: 1500m, memory: 5g}
