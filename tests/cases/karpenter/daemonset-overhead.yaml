format: 1
name: DaemonSets take room on every node
description: >-
  With a core gone from each node, twelve pods need four nodes and not three. Worked out from the rule, not observed.
pools: [{name: p, resources: {cpu: 4}}]
autoscaler: {kind: karpenter, daemonset_overhead: {cpu: 1}}
jobs: [{name: j, count: 12}]
expect:
  - {at: 1m, pools: {p: {launched: 4}}, jobs: {j: {running: 12}}}
