format: 1
name: A g5.xlarge offers 3920m and 14162Mi
description: >-
  A pod of exactly that runs. One with a millicore or a mebibyte more gets no node. Worked out from the rule, not
  observed.
pools:
  - name: p
    requirements: [{key: node.kubernetes.io/instance-type, values: [g5.xlarge]}]
autoscaler: {kind: karpenter}
jobs:
  - {name: exact, resources: {cpu: 3920m, memory: 14162Mi}}
  - {name: more-cpu, resources: {cpu: 3921m}}
  - {name: more-memory, resources: {memory: 14163Mi}}
expect:
  - {at: 1m, pools: {p: {launched: 1}}, jobs: {exact: {running: 1}, more-cpu: {pending: 1}, more-memory: {pending: 1}}}
