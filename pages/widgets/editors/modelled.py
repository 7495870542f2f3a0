"""What each system's model covers, and how far it has been verified."""

import streamlit as st

_DOCUMENTS = ("From documents and source only", "orange", "It has not been compared with the real system.")
_OBSERVED = ("Compared with the real system", "green", "Checked against reference cases observed on the real system.")
_DIFFERENTIAL = (
    *_OBSERVED[:2],
    "Checked against reference cases observed on Ray, and by differential tests against Ray 2.61.",
)

MODELLED = {
    "autoscaler:none": ("Pools keep the nodes that they start with, unless an action resizes them.", None),
    "ray:v2": ("Models packing pending asks onto pools, the launch queue and idle removal.", _DIFFERENTIAL),
    "ray:v1": ("Models packing pending asks onto pools, the launch limit and idle removal.", _DIFFERENTIAL),
    "ray:1.3": ("Models this old release's packing, its launch limit of at least 5 and idle removal.", _OBSERVED),
    "ray:1.0": ("Models this old release's scaling on load, towards a target utilisation.", _OBSERVED),
    "autoscaler:vertex": (
        "Models automatic and manual scaling, the service's refusals and the node ceiling under VPC peering.",
        _DOCUMENTS,
    ),
    "autoscaler:karpenter": (
        "Models batching, packing onto instance types, limits, consolidation with its budgets, expiry and spot.",
        _DOCUMENTS,
    ),
    "autoscaler:cluster-autoscaler": (
        "Models node groups, expanders and scale-down timers. It adds nodes only for asks that the scheduler marks "
        "unschedulable.",
        _DOCUMENTS,
    ),
    "scheduler:yunikorn": (
        "Models YuniKorn v1.8: queue limits, ordering, priorities, reservations, preemption and gangs.",
        _OBSERVED,
    ),
    "scheduler:ray": (
        "Models Ray 2.61's core placement, with labels, placement groups and nested tasks. It has no queue limits.",
        _OBSERVED,
    ),
}


def show_modelled(system: str) -> None:
    covers, verified = MODELLED[system]
    if verified is None:
        st.caption(covers)
        return
    badge, colour, evidence = verified
    with st.container(gap="xxsmall", key="modelled"):
        st.markdown(f":{colour}-badge[{badge}]")
        st.caption(f"{covers} {evidence}")
