"""Small files of each kind, and the steps that the tests of reading and writing them share."""

import difflib

from engine.exporting.files import export, format_of
from engine.importing.files import File, import_files
from engine.scenario.editing.paths import with_settings

LAUNCHER = """\
# The render farm
cluster_name: farm
max_workers: 12   # the budget
idle_timeout_minutes: 10
provider: {type: aws, region: eu-west-1, cache_stopped_nodes: false}
available_node_types:
    boss:
        resources: {"CPU": 0}
        node_config: {InstanceType: m5.large}
    cheap:
        min_workers: 1
        resources: {}
        node_config:
            InstanceType: m5.xlarge
            ImageId: ami-123
            InstanceMarketOptions:
                MarketType: spot

    # Only for training.
    gpu:
        max_workers: 3
        resources: {"CPU": 3, "licence": 2}
        node_config: {InstanceType: g5.xlarge}
head_node_type: boss
setup_commands:
    - echo ready
"""

OLD_LAUNCHER = """\
cluster_name: old
min_workers: 1
max_workers: 6
target_utilization_fraction: 0.7  # of the CPUs
provider:
    type: gcp
head_node:
    machineType: n1-standard-4
worker_nodes:
    machineType: n1-standard-8
    scheduling:
      - preemptible: true
"""

RAY_CLUSTER = """\
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: etl
  labels: {yunikorn.apache.org/queue: root.research.vision}
spec:
  rayVersion: "2.52.0"
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams: {num-cpus: "0"}
    template:
      spec:
        containers:
          - name: head
            image: registry.example/ray:2.52.0
            resources:
              limits: {cpu: "1", memory: 2Gi}
  workerGroupSpecs:
    - groupName: small  # for parsing
      replicas: 2
      minReplicas: 1
      maxReplicas: 8
      rayStartParams: {}
      template:
        spec:
          serviceAccountName: etl
          containers:
            - name: worker
              image: registry.example/ray:2.52.0
              resources:
                limits:
                  cpu: "4"
                  memory: 8G
                requests:
                  cpu: "4"
                  memory: 4G
"""

NODE_POOL = """\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: batch
spec:
  template:
    metadata:
      labels:
        team: data
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: private}
      requirements:
        - key: karpenter.sh/capacity-type
          operator: In
          values: ["on-demand"]   # finance said so
        - key: karpenter.k8s.aws/instance-family
          operator: In
          values: [m5, c5]
  limits:
    cpu: "200"
  disruption:
    consolidationPolicy: WhenEmpty
    consolidateAfter: 2m
---
# Not ours to tune.
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: private}
spec: {role: nodes}
"""

BETA_NODE_POOL = NODE_POOL.replace("karpenter.sh/v1\n", "karpenter.sh/v1beta1\n")

PROVISIONER = """\
apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata:
  name: batch
spec:
  limits:
    resources:
      cpu: 200
  ttlSecondsAfterEmpty: 45  # short
"""

QUEUES = """\
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        queues:
          # The largest team
          - name: Research
            adminacl: " leads"
            resources:
              guaranteed: {vcore: 40, memory: 160G}   # agreed in May
              max:
                vcore: 100
                memory: 400G
            queues:
              - name: vision
              - name: speech
          - name: web
            maxapplications: 5
"""


def indented(text, by):
    return "".join(" " * by + line for line in text.splitlines(keepends=True))


CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: yunikorn-configs}\ndata:\n  queues.yaml: |\n"
CONFIG_MAP += indented(QUEUES, 4) + "  log.level: INFO\n"
HELM_VALUES = "# The chart's values\nyunikornDefaults:\n  queues.yaml: |-\n" + indented(QUEUES, 4) + "replicaCount: 1\n"
OLD_QUEUES = QUEUES.replace("0G", "0000").replace("vcore: 40", "vcore: 40000").replace("vcore: 100", "vcore: 100000")


def imported(*texts):
    return import_files([File(f"file-{index}.yaml", text.encode()) for index, text in enumerate(texts, 1)])


def said(result, heading):
    return " ".join(result.report.lines(heading))


def pools(scenario):
    return {pool.name: pool for pool in scenario.pools}


def exported_into(text, scenario):
    return export(scenario, format_of("mine.yaml", text.encode()).key, ("mine.yaml", text.encode()))


def tuned(text, settings):
    return exported_into(text, with_settings(imported(text).scenario, settings))


def changed_lines(before, after):
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=0)
    return [line[0] + line[1:].strip() for line in lines if not line.startswith(("---", "+++", "@@"))]
