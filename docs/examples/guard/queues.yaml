# YuniKorn's queue file, as it is deployed.
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: serving
            resources:
              guaranteed: {nvidia.com/gpu: 16}
          - name: research
            resources:
              guaranteed: {nvidia.com/gpu: 8}
