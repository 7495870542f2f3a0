# The queues of the three-teams preset, as their owner might keep them.
partitions:
  - name: default
    nodesortpolicy: {type: binpacking}
    queues:
      - name: root
        queues:
          - name: research
            submitacl: " researchers"
            resources:
              guaranteed: {nvidia.com/gpu: 24}   # agreed in May
              max: {nvidia.com/gpu: 72}
          - name: serving
            submitacl: " sre"
            resources:
              guaranteed: {nvidia.com/gpu: 40}
              max: {nvidia.com/gpu: 56}
          - name: analytics
            submitacl: "*"
            resources:
              guaranteed: {nvidia.com/gpu: 16}
              max: {nvidia.com/gpu: 32}
