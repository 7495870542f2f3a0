partitions:
  - name: default
    nodesortpolicy: {type: binpacking}
    preemption: {quotapreemptionenabled: true}
    placementrules:
      - name: provided
      - name: tag
        value: namespace
        create: true
        parent: {name: fixed, value: root.tenants}
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: Research
            maxapplications: 8
            resources:
              guaranteed: {vcore: 32, memory: 128Gi, nvidia.com/gpu: 4}
              max: {vcore: 64000m, memory: 256Gi, nvidia.com/gpu: 8}
            properties: {preemption.delay: 10s}
            limits:
              - {limit: each, users: ["*"], maxapplications: 2}
          - name: batch
            resources:
              guaranteed: {vcore: 16, memory: 64Gi, nvidia.com/gpu: 2}
          - name: tenants
            parent: true
            childtemplate:
              maxapplications: 3
              resources:
                max: {vcore: 4}
