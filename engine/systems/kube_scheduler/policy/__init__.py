"""kube-scheduler's decisions, and its answers to "why?"."""
