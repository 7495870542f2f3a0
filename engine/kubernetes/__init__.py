"""What the systems that run on Kubernetes share."""
