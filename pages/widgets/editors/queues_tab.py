"""The Queues page's table of limits, beside the picture of the tree."""

from dataclasses import replace
from html import escape

import streamlit as st

from engine.api.editing import QUEUES, Identity
from engine.api.forms import (
    ROOT,
    Feature,
    Form,
    QueueLine,
    depth_first,
    limitable_resources,
    lineage,
    queue_colours,
    queue_forms,
    tree_html,
)
from engine.api.notation import resource_name
from engine.api.scenarios import Scenario

from ..callbacks import when_clicked
from ..refusals import show_refusal
from ..state import current_scenario, scenario_origin
from .blocks import draw
from .inputs import draw_input, grid, show_messages
from .lists import page_of, remove_button
from .session import attempt, identity
from .system_cards import admission_card, scheduler_card

_QUEUES_ON_A_PAGE = 10
_WIDTHS = (5.2, 3, 3.1, 3.3, 1.8)


def queues_tab() -> None:
    scenario = current_scenario()
    has_limits = scenario.has(Feature.QUEUE_TREE)
    left, right = st.container(key="wide-columns").columns([4, 3])
    with left:
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.subheader("Queues", anchor=False)
                resource = _resource_picker(scenario) if has_limits else None
            _table(scenario, resource)
            if has_limits:
                _add_form(scenario)
            else:
                st.caption("Under this scheduler a queue only groups jobs in the charts. To add one, name it in a job.")
        if not scenario.has(Feature.ADMISSION):  # Then both have a tab of their own.
            with st.container(border=True):
                scheduler_card(Form(scenario, ("scheduler",)))
            with st.container(border=True):
                admission_card(Form(scenario, ("admission",)), on_queues_page=True)
    with right, st.container(border=True):
        st.subheader("Queue tree", anchor=False)
        st.html(tree_html(scenario, resource))


def _resource_picker(scenario: Scenario) -> str:
    options, first = limitable_resources(scenario)
    st.markdown("Limits on", width="content")
    choice = st.selectbox(
        "Resource",
        options,
        options.index(first),
        key=f"limited-resource {scenario_origin()}",
        accept_new_options=True,
        label_visibility="collapsed",
        persist_state="session",
        width=170,
    )
    return resource_name(choice or first)


def _table(scenario: Scenario, resource: str | None) -> None:
    paths, colours = depth_first(scenario.queue_tree()), queue_colours(scenario)
    with st.container(gap="xsmall", key="queue-table"):
        shown = page_of(QUEUES, paths, _QUEUES_ON_A_PAGE)
        if resource:
            headings = map(Form(scenario, (*QUEUES, ROOT)).heading, queue_forms(scenario).queue_columns)
            for column, heading in zip(st.columns(_WIDTHS, gap="xsmall")[1:], headings, strict=False):
                with column:
                    draw([heading])
        for path in (paths[position] for position in shown):
            with st.container(gap="xsmall"):
                _row(Form(scenario, (*QUEUES, path), path), colours[path], resource)


def _row(form: Form, colour: str, resource: str | None) -> None:
    path = form.subject
    lines = queue_forms(form.scenario).queue_lines(form, resource) if resource else [QueueLine("", [])]
    indent, inputs = min(len(lineage(path)) - 1, 4) * 0.7, []
    text = escape(path).replace(".", ".<wbr>")
    for number, line in enumerate(lines):
        name, *cells, last = st.columns(_WIDTHS, gap="xsmall", vertical_alignment="center")
        flavor = line.flavor and f'<small class="flavor">{escape(line.flavor)}</small>'
        style = f"--queue: {'transparent' if number else colour}; margin-left: {indent}rem"
        name.html(f'<div class="queue-name" style="{style}"><span>{"" if number else text}</span>{flavor}</div>')
        if not number:
            more = last
        for column, cell in zip(cells, line.cells, strict=False):
            with column:
                if isinstance(cell, str):
                    st.caption(cell)
                else:
                    inputs.append(replace(cell, subject="", labelled=False))
                    draw_input(inputs[-1])
    queue, opened = identity(form.address), st.session_state.get("open-queue")
    # Undo replaces every identity, and the queue stays open by its path.
    is_open = opened is not None and (opened[0] == queue or (opened[0].series != queue.series and opened[1] == path))
    if is_open:
        _open(queue, path)
    if resource or path != ROOT:
        more.button(
            "More",
            key=f"more {tuple(queue)}",
            type="tertiary",
            icon=f":material/expand_{'less' if is_open else 'more'}:",
            on_click=when_clicked(_close) if is_open else when_clicked(_open, queue, path),
        )
    show_messages(inputs)
    if is_open:
        with st.container(border=True):
            _details(form)


def _open(queue: Identity, path: str) -> None:
    st.session_state["open-queue"] = (queue, path)


def _close() -> None:
    st.session_state.pop("open-queue", None)


def _details(form: Form) -> None:
    if form.subject != ROOT:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            follow = "If you change it, its children, jobs, actions and sliders follow."
            grid([form.input("path", help=f"{form.heading('path').help} {follow}")], 1)
            remove_button("Remove", form.address)
        show_refusal(str(form.address))
    forms = queue_forms(form.scenario)
    form.skip("path", *forms.queue_columns)
    draw(forms.queue_form(form))


def _add_form(scenario: Scenario) -> None:
    forms = queue_forms(scenario)

    def submitted(label: str) -> None:
        if typed := st.session_state["new-queue"].strip().lower():
            path = typed if typed.partition(".")[0] == ROOT else f"{ROOT}.{typed}"
            entry = {"path": path, **forms.new_queues(current_scenario(), path).get(label, {})}
            if attempt(str(QUEUES), lambda draft: draft.added(QUEUES, entry)):
                st.session_state["new-queue"] = ""

    with st.form("add-queue", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("New queue", key="new-queue", placeholder=forms.new_queue_hint, label_visibility="collapsed")
        for label in forms.new_queues(scenario, ROOT):
            st.form_submit_button(label, icon=":material/add:", on_click=when_clicked(submitted, label))
    show_refusal(str(QUEUES))
