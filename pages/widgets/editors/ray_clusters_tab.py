"""The Ray clusters tab: one RayCluster or RayJob, with its pods beside Ray's own settings."""

from functools import partial

import streamlit as st

from engine.api.editing import Address
from engine.api.forms import (
    RAY_CLUSTERS,
    Form,
    PodCard,
    child_at,
    child_editing,
    child_forms,
    children_of,
    copy_of_cluster,
    copy_of_group,
)
from engine.api.scenarios import Scenario

from ..callbacks import when_clicked
from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from .blocks import draw
from .lists import add_button, add_button_at, choose, copy_button, duplicate_button, page_of, picker, remove_button
from .session import identity, located
from .stack import JOBS_TAB, layer_box, open_editor
from .system_cards import show_coverage

CLUSTERS: Address = (RAY_CLUSTERS,)
_GROUPS_ON_A_PAGE = 4


def ray_clusters_tab() -> None:
    scenario = current_scenario()
    if not scenario.ray_clusters:
        st.info(
            "There is no Ray cluster yet. Its head and workers are pods, which wait for a queue and a node like any "
            "others. Its tasks wait for them."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        address = pick_cluster("Ray cluster to edit") if scenario.ray_clusters else ()
        if address:
            duplicate_button(address, copy_of_cluster)
            remove_button("Remove", address)
            st.space("stretch")
        for kind in child_editing().kinds:
            add_button(f"Add a {kind}", CLUSTERS, partial(child_editing().new_cluster, kind=kind))
    show_refusal(str(CLUSTERS))
    if address:
        show_refusal(str(address))
        _cluster(Form(scenario, address, f"Ray cluster {scenario.ray_clusters[int(address[1])].name}"))


def pick_cluster(label: str) -> Address:
    """The choice is the same on every page."""
    names = [f"{entry.name} ({child_editing().kind_of(entry)})" for entry in current_scenario().ray_clusters]
    return (*CLUSTERS, picker(label, CLUSTERS, names))


def _cluster(form: Form) -> None:
    child, groups = children_of(form.scenario)[form.section.name], (*form.address, "pools")
    left, right = st.container(key="wide-columns").columns([5, 3])
    with left, layer_box("pods"):
        workers = [*child.pods.workers.values()]
        with st.container():
            for index in page_of(groups, [*child.pods.workers], _GROUPS_ON_A_PAGE):
                _pod_card(child_forms().pod_card(form, workers[index]))
        add_button_at("Add a worker group", groups, _new_group)
        show_refusal(str(groups))
        for job in (name for name in child.templates if name not in workers):
            _pod_card(child_forms().pod_card(form, job))
    with right, layer_box("child"):
        with st.container(border=True):
            show_coverage(child_forms().coverage(), "Ray inside Kubernetes: what is modelled, assumed and left out")
        for title, blocks in child_forms().sections(form).items():
            with st.container(border=True):
                st.subheader(title, anchor=False)
                draw(blocks)


def _new_group(scenario: Scenario, address: Address) -> dict[str, object]:
    child = child_at(scenario, address)
    assert child, "the address leads into a Ray cluster"
    return child_editing().new_group(scenario, child)


def _pod_card(card: PodCard | None) -> None:
    if not card:
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(escape_markdown(card.title), anchor=False, width="content")
            st.caption(escape_markdown(card.summary))
            if card.group:
                copy_button(card.group, copy_of_group)
                remove_button("Remove", card.group)
        if card.group:
            show_refusal(str(card.group))
        draw(card.blocks)
        st.button(
            "Placement rules and all other pod settings",
            key=f"template {tuple(identity(card.job))}",
            icon=":material/arrow_forward:",
            type="tertiary",
            on_click=when_clicked(located(_open_template, card.job)),
        )


def _open_template(job: Address) -> None:
    choose(job)
    open_editor("Workload", JOBS_TAB)
