"""Files for the tests of Ray clusters inside Kubernetes."""

import yaml

from tests.formats.support import RAY_CLUSTER

CLUSTER = RAY_CLUSTER.replace("  labels: {yunikorn.apache.org/queue: root.research.vision}\n", "")
NODE = "apiVersion: v1\nkind: Node\nmetadata: {name: n1}\nstatus: {allocatable: {cpu: 64, memory: 256Gi, pods: 110}}\n"
TASKS = "- {name: work, at: 1m, count: 12, runtime: 5m}\n"
KUEUE = """\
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
      flavors: [{name: default, resources: [{name: cpu, nominalQuota: 20}, {name: memory, nominalQuota: 64Gi}]}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: team, namespace: default}
spec: {clusterQueue: shared}
"""
VALUES = """\
# Our cluster
image:
  tag: 2.52.0
head:
  enableInTreeAutoscaling: true
worker:
  maxReplicas: 3  # the budget
  resources:
    limits: {cpu: "4"}
additionalWorkerGroups:
  gpu:
    replicas: 0
    maxReplicas: 2
    nodeSelector: {model: a100}
    resources:
      limits: {cpu: "8", nvidia.com/gpu: 1}
"""


def cluster(kind="RayCluster", metadata=None, group=None, own=None, **spec):
    """`own` is the spec of a RayJob or RayService."""
    document = yaml.safe_load(CLUSTER)
    document["metadata"] |= metadata or {}
    document["spec"] |= spec
    document["spec"]["workerGroupSpecs"][0] |= group or {}
    key = {"RayJob": "rayClusterSpec", "RayService": "rayClusterConfig"}.get(kind)
    document |= {"kind": kind, "spec": {key: document["spec"], **(own or {})} if key else document["spec"]}
    return yaml.safe_dump(document, sort_keys=False)


def annotated(**annotations):
    return {"annotations": {f"scalescope/{key.replace('_', '-')}": value for key, value in annotations.items()}}
