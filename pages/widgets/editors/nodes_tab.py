"""The Named nodes tab: a table of one pool's named nodes, and a form for the chosen one."""

import streamlit as st

from engine.api.forms import Form, copy_of_node, new_entry_in, node_form, node_rows
from engine.api.notation import counted

from ..state import current_scenario
from .blocks import draw
from .lists import browse, picker


def nodes_tab() -> None:
    scenario = current_scenario()
    if not scenario.pools:
        st.info("There is no pool yet. Add one on the first tab, and then name its nodes here.")
        return
    st.caption(
        "Name a node to give it labels or taints of its own, to cordon it, or to put pods on it at 0s. Named nodes are "
        "the first of their pool's nodes at the start. Any others are numbered, such as gpu-1."
    )
    names = [f"{pool.name} ({counted(len(pool.nodes), 'named node')})" for pool in scenario.pools]
    position = picker("Pool", ("pools",), names, next((at for at, pool in enumerate(scenario.pools) if pool.nodes), 0))
    pool, address = scenario.pools[position], ("pools", position, "nodes")
    index = browse(address, "node", node_rows(pool), new_entry_in, copy_of_node)
    if index is not None:
        with st.container(border=True):
            draw(node_form(Form(scenario, (*address, index), f"node {pool.nodes[index].name}")))
