"""The Cluster page's pools, beside its autoscaler."""

import streamlit as st

from engine.scenario.cluster import Pool
from engine.scenario.starters import new_pool

from ..state import current_scenario
from ..text import escape_markdown
from .forms import Form
from .lists import add_button, page_of, remove_button
from .session import show_refusal
from .summaries import pool_summary
from .systems import autoscaler_card

_POOLS_ON_A_PAGE = 5


def cluster_tab() -> None:
    pools = current_scenario().pools
    left, right = st.columns([5, 3])
    with left:
        with st.container():
            for index in page_of(("pools",), [pool.name for pool in pools], _POOLS_ON_A_PAGE):
                _pool_card(index, pools[index])
            if not pools:
                st.info("There is no pool yet. Add one to give the cluster nodes.")
        add_button("Add a pool", ("pools",), new_pool)
        show_refusal(str(("pools",)))
    with right:
        autoscaler_card()


def _pool_card(index: int, pool: Pool) -> None:
    form = Form(pool, ("pools", index), pool.name)
    with st.container(border=True, key=f"pool-{index}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(f"Pool {escape_markdown(pool.name)}", anchor=False, width="content")
            st.caption(escape_markdown(pool_summary(current_scenario(), pool)))
            remove_button("Remove", form.address)
        show_refusal(str(form.address))
        form.draw(form.names(rare=False), 6)
        form.draw_rare(3)
