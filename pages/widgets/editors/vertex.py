"""The settings of Ray on Vertex AI, and the node ceiling that VPC peering brings."""

from dataclasses import replace

import streamlit as st

from engine.notation.limits import MAX_NODES
from engine.notation.phrases import counted
from engine.scenario.model.actions import Scale
from engine.scenario.model.pool_machines import as_served
from engine.scenario.model.scenario import Scenario
from engine.systems.vertex.node_ceiling import ceiling, smallest_start
from engine.systems.vertex.pools import nodes_at_creation

from ..callbacks import when_clicked
from ..refusals import show_refusal
from ..state import current_scenario, scenario_origin
from ..text import escape_markdown
from .forms import Form
from .inputs import grid
from .machines import machine_options
from .session import attempt


def vertex_settings(form: Form) -> None:
    scenario = current_scenario()
    head = form.input("head_machine_type")
    grid([replace(head, kind="choice", options={"": "Not priced", **machine_options(scenario)})], 1)
    fixed = "The upscaling speed and idle timeout cannot be set; 1 and 5m are assumed. "
    st.caption(f"{fixed * (scenario.autoscaler.mode == 'auto')}Prices are Compute Engine's: Vertex AI has its own.")
    grid([form.input("vpc_peering")], 1)
    if scenario.autoscaler.vpc_peering:
        with st.container(border=True, key="ceiling"):
            _ceiling(scenario)


def _ceiling(scenario: Scenario) -> None:
    created = nodes_at_creation(scenario)
    most = ceiling(created)
    start = f"created with {counted(created, 'node')}, counting the head"
    reach = f"can grow to {most:,}" if most > created else "cannot grow"
    if scenario.autoscaler.mode == "manual":
        st.markdown(f"**Node ceiling: {most:,}.** This cluster is {start}, so it {reach}.")
    else:
        st.markdown(
            "**No ceiling is applied:** Google documents it for manual scaling only. If it binds autoscaling too, "
            f"this cluster, {start}, {reach}."
        )
    asked = min(_largest_asked_for(scenario), MAX_NODES)
    key = f"wanted-nodes {scenario_origin()} {asked}"
    wanted = st.number_input(
        "Size that you want, counting the head",
        min_value=1,
        max_value=MAX_NODES,
        value=max(asked, created),
        key=key,
        help="It starts as the largest size that the scenario asks for. It changes nothing by itself.",
    )
    if wanted <= most:
        st.markdown(f"{counted(wanted, 'node')} {'is' if wanted == 1 else 'are'} within the ceiling.")
        return
    least = smallest_start(wanted)
    st.markdown(
        f"To reach {wanted:,}, create it with **{least:,} nodes** or more: {counted(least - 1, 'worker')} and the "
        f"head. The ceiling is then {ceiling(least):,}."
    )
    if scenario.pools and scenario.autoscaler.mode == "manual":
        pool = scenario.pools[_largest_pool(scenario)]
        label = f"Add {counted(least - created, 'node')} to pool {escape_markdown(pool.name)} at the start"
        st.button(label, key="start-larger", on_click=when_clicked(_start_large_enough, key))
        show_refusal("ceiling")


def _largest_pool(scenario: Scenario) -> int:
    return max(range(len(scenario.pools)), key=lambda index: scenario.pools[index].initial_nodes)


def _start_large_enough(wanted_key: str) -> None:
    scenario = current_scenario()
    missing = smallest_start(st.session_state[wanted_key]) - nodes_at_creation(scenario)
    if scenario.pools and missing > 0:
        index = _largest_pool(scenario)
        size = scenario.pools[index].initial_nodes + missing
        attempt("ceiling", lambda draft: draft.changed({("pools", index, "initial"): size}))


def _largest_asked_for(scenario: Scenario) -> int:
    """With the head, were every request granted."""
    pools = [as_served(scenario, pool) for pool in scenario.pools]
    if scenario.autoscaler.mode == "auto":
        return 1 + sum(pool.max or 0 for pool in pools)
    sizes = {pool.name: pool.initial_nodes for pool in pools}
    totals = {-1.0: sum(sizes.values())}
    for action in sorted(scenario.actions, key=lambda action: action.at):
        if isinstance(action, Scale):
            sizes[action.pool] = action.to
            totals[action.at] = sum(sizes.values())
    return 1 + max(totals.values())
