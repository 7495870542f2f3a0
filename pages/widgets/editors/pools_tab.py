"""The Cluster page's pools, beside its autoscaler."""

import streamlit as st

from engine.api.forms import Form, Forms, blind_to_nodes, machine_picker, new_pool, pool_summary
from engine.api.notation import counted

from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from .blocks import draw
from .inputs import grid
from .lists import add_button, page_of, remove_button
from .stack import layer_box
from .system_cards import admission_card, autoscaler_card

_POOLS = ("pools",)
_POOLS_ON_A_PAGE = 5


def pools_tab() -> None:
    scenario = current_scenario()
    names = [pool.name for pool in scenario.pools]
    left, right = st.container(key="wide-columns").columns([5, 3])
    with left, layer_box("cloud"):
        with st.container():
            for index in page_of(_POOLS, names, _POOLS_ON_A_PAGE):
                with st.container(border=True, key=f"pool-{index}"):
                    _pool_card(Form(scenario, (*_POOLS, index), names[index]))
            if not names:
                st.info("There is no pool yet. Add one to give the cluster nodes.")
        add_button("Add a pool", _POOLS, new_pool)
        show_refusal(str(_POOLS))
    with right, layer_box("autoscaler", border=True):
        autoscaler_card(Form(scenario, ("autoscaler",)))
    with right, layer_box("admission", border=True):
        admission_card(Form(scenario, ("admission",)), on_queues_page=False)


def _pool_card(form: Form) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"Pool {escape_markdown(form.subject)}", anchor=False, width="content")
        named = f" · {counted(len(form.section.nodes), 'named node')}" if form.section.nodes else ""
        st.caption(escape_markdown(pool_summary(form.scenario, form.section) + named))
        remove_button("Remove", form.address)
    show_refusal(str(form.address))
    form.skip("nodes", "zones")  # Named nodes have a tab of their own.
    zones = [] if blind_to_nodes(form.scenario) else [form.input("zones")]
    grid([form.input("name"), machine_picker(form), *zones], (1, 2.9, 1.2) if zones else (1, 4.1))
    draw(Forms.of(form.scenario.node_autoscaler).pool_form(form))
