"""The forms, tables and pictures of the Cluster, Queues and Workload pages."""
