# A made-up cluster, for the made-up trace in started.csv and the counts in node-counts.csv.
name: Two GPU nodes
scheduler: {kind: kube-scheduler}
autoscaler: {kind: cluster-autoscaler}
pools:
  - {name: gpu, resources: {cpu: 96, memory: 768Gi, gpu: 8}, max: 2, boot_time: 4m, price_per_hour: 30}
