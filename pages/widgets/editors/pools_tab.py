"""The Cluster page's pools, beside its autoscaler."""

from dataclasses import replace

import streamlit as st

from engine.scenario.editing.machine_choice import ANY_MACHINE, OWN_RESOURCES, machine_choice
from engine.scenario.editing.new_entries import new_pool
from engine.scenario.forms.summaries import pool_summary
from engine.scenario.model.cluster import Pool
from engine.scenario.model.pool_machines import machines
from engine.systems.karpenter.settings import NODES
from engine.systems.vertex.pools import is_merged_with_head

from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from . import karpenter
from .forms import Form, more_settings
from .inputs import Input, grid
from .lists import add_button, page_of, remove_button
from .machines import accelerator_inputs, machine_picker
from .system_cards import autoscaler_card

_POOLS_ON_A_PAGE = 5
_COUNTS = ("min", "max", "initial")
_DRAWN_BY_HAND = (
    *_COUNTS,
    *("name", "machine_type", "accelerator_type", "accelerator_count", "resources", "boot_time", "price_per_hour"),
    *("requirements", "budgets"),
)


def cluster_tab() -> None:
    pools = current_scenario().pools
    left, right = st.container(key="wide-columns").columns([5, 3])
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
    scenario, form = current_scenario(), Form(pool, ("pools", index), pool.name)
    with st.container(border=True, key=f"pool-{index}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(f"Pool {escape_markdown(pool.name)}", anchor=False, width="content")
            st.caption(escape_markdown(pool_summary(scenario, pool)))
            remove_button("Remove", form.address)
        show_refusal(str(form.address))
        grid([form.input("name"), machine_picker(form, pool)], (1, 4.1))
        if scenario.autoscaler.kind == "karpenter":
            _node_pool(form, pool)
        else:
            _pool_of_one_machine(form, pool)


def _pool_of_one_machine(form: Form, pool: Pool) -> None:
    scenario = current_scenario()
    with st.container():
        grid(accelerator_inputs(form, pool), (4.1, 1))
    grid([*_counts(form, pool), form.input("boot_time"), _price(form, pool)], 5)
    with st.container():
        if scenario.autoscaler.kind == "vertex" and is_merged_with_head(scenario, pool):
            effect = "its min and max count the head" if scenario.autoscaler.mode == "auto" else "it may go to 0"
            st.caption(f"It has the head's machine, so Vertex AI merges it into the head's pool: {effect}.")
        if not pool.machine_type:
            form.draw_resources("resources")
    form.draw(form.names(rare=False, but=_DRAWN_BY_HAND), 5)
    with more_settings():
        form.draw(form.names(rare=True), 3)
        if pool.machine_type:
            _overrides(form)


def _node_pool(form: Form, pool: Pool) -> None:
    choice = machine_choice(pool)
    first = ("weight", "boot_time", "consolidation_policy", "consolidate_after", "taints")
    grid([form.input(name) for name in first], (2, 2.1, 5.2, 3.3, 4))
    with st.container():
        if choice == ANY_MACHINE:
            karpenter.requirements(form, pool)
        else:
            grid([*_counts(form, pool), _price(form, pool)], 4)
        if choice == OWN_RESOURCES:
            form.draw_resources("resources")
        else:
            karpenter.offerings(pool)
    form.draw_resources("limits", when_empty="no limit", also=[NODES])
    karpenter.budgets(form, pool)
    drawn = (*_DRAWN_BY_HAND, *first, "limits")
    with more_settings():
        if choice == ANY_MACHINE:  # A price or spot is shown only so that it can be taken off.
            grid([*_counts(form, pool), *([_price(form, pool)] if pool.price_per_hour else [])], 4)
        unread = (*drawn, "spot") if choice == ANY_MACHINE and not pool.spot else drawn
        form.draw(form.names(rare=False, but=unread) + form.names(rare=True, but=unread), 4)
        if pool.machine_type:
            _overrides(form)


def _counts(form: Form, pool: Pool) -> list[Input]:
    """Those that the autoscaler goes by, and any other that is set, since that still binds."""
    settings = current_scenario().autoscaler
    inputs = {name: form.input(name) for name in _COUNTS}
    used: tuple[str, ...] = _COUNTS
    if not settings.scales:
        used = ("initial",)
        inputs["initial"] = replace(inputs["initial"], placeholder=str(pool.min))
    elif settings.kind == "vertex":
        used = ("min", "max")
        inputs["max"] = replace(inputs["max"], help="Its max\\_replica\\_count, above the min.", placeholder="needed")
    return [one for name, one in inputs.items() if name in used or getattr(pool, name) != form.fields[name].default]


def _price(form: Form, pool: Pool) -> Input:
    one = form.input("price_per_hour")
    if not pool.machine_type or pool.price_per_hour:
        return one
    return replace(one, value="", placeholder=f"{machines(current_scenario(), pool)[0].price_per_hour:.2f} (list)")


def _overrides(form: Form) -> None:
    form.draw_resources("resources", when_empty="the type's")
    st.caption("An amount given here replaces the machine type's, or adds a resource to it.")
