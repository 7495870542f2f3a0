"""Why a pod passes the filters on no node, under any Kubernetes scheduler, and what may fix that."""
