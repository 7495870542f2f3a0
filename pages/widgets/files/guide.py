"""What can be imported, and how to get it out of a cluster."""

import streamlit as st

_GUIDE = """
| You run | Drop in |
|---|---|
| YuniKorn | queues.yaml, Helm values, a full state dump, or `kubectl get cm yunikorn-configs -n yunikorn -o yaml` |
| Ray | The cluster launcher's YAML, or a KubeRay RayCluster, RayJob or RayService |
| Ray on Vertex AI | The cluster's `persistentResource` |
| Karpenter | `kubectl get nodepools -o yaml`, or Provisioners |
| Kubernetes | `kubectl get nodes,pods -A -o json`, Jobs, Deployments, PriorityClasses or SparkApplications |
| Slurm | `sacct -a -X -P -S 2026-03-01 -o JobID,Account,Submit,Start,End,Elapsed,State,AllocTRES` |
| Anything else | A job trace or a node list as CSV. You pick its columns here |
"""


def show_guide() -> None:
    with st.container(key="import-guide", gap="xsmall"):
        st.markdown("**One file is enough.** What it leaves open, such as the workload, gets a marked stand-in.")
        st.markdown(_GUIDE)
        st.caption("Files are only read. Nothing in them is run, and the kind of each is told from its content.")
