"""The Queues page's table of limits, beside the picture of the tree."""

from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from engine.charts.palette import queue_colours
from engine.notation.errors import quote
from engine.notation.quantities import resource_name
from engine.scenario.editing.edits import QUEUES, value_at
from engine.scenario.editing.entry_identities import Identity
from engine.scenario.forms.input_text import read_amount, value_text
from engine.scenario.model.queues import ROOT, Queue, lineage
from engine.scenario.model.scenario import Scenario
from engine.systems.yunikorn.queue_properties import PROPERTIES, inherited, value_of

from ..callbacks import when_clicked
from ..refusals import show_refusal
from ..state import current_scenario, scenario_origin
from ..text import escape_markdown
from .forms import USUAL_RESOURCES, Form
from .inputs import Input, draw, grid, show_messages
from .lists import page_of, remove_button
from .queue_tree import depth_first, tree_html
from .session import attempt, identity
from .system_cards import scheduler_card

_QUEUES_ON_A_PAGE = 10
_COLUMNS = ("guaranteed", "max", "max_applications")
_WIDTHS = (5, 2.7, 2.7, 3.4, 1.7)


def queues_tab() -> None:
    scenario = current_scenario()
    has_limits = scenario.reads(Queue.model_fields["max"])
    left, right = st.container(key="wide-columns").columns([4, 3])
    with left:
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.subheader("Queues", anchor=False)
                resource = _resource_picker(scenario) if has_limits else None
            _table(scenario, resource)
            if has_limits:
                _add_form()
            else:
                st.caption("Here a queue is only a label that groups jobs in the charts. Name one in a job to add it.")
        scheduler_card()
    with right, st.container(border=True):
        st.subheader("Queue tree", anchor=False)
        st.html(tree_html(scenario, resource))


def _resource_picker(scenario: Scenario) -> str:
    limited = [name for queue in scenario.scheduler.queues for name in (*queue.guaranteed, *queue.max)]
    likely = limited or scenario.resource_names()
    first = "gpu" if "gpu" in likely else next(iter(likely), "cpu")
    options = list(dict.fromkeys([*USUAL_RESOURCES, *scenario.resource_names()]))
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
    tree, colours = scenario.queue_tree(), queue_colours(scenario)
    paths = depth_first(tree)
    with st.container(gap="xsmall", key="queue-table"):
        shown = page_of(QUEUES, paths, _QUEUES_ON_A_PAGE)
        if resource:
            form = Form(tree[ROOT], (*QUEUES, ROOT))
            for column, name in zip(st.columns(_WIDTHS, gap="xsmall")[1:], _COLUMNS, strict=False):
                column.markdown(f"**{form.fields[name].title}**", help=form.help(name))
        for position in shown:
            with st.container(gap="xsmall"):
                _row(tree, paths[position], colours[paths[position]], resource)


def _row(tree: dict[str, Queue], path: str, colour: str, resource: str | None) -> None:
    form = Form(tree[path], (*QUEUES, path), path)
    name, guaranteed, most, applications, more = st.columns(_WIDTHS, gap="xsmall", vertical_alignment="center")
    indent = min(len(lineage(path)) - 1, 4) * 0.7
    text = escape(path).replace(".", ".<wbr>")
    name.html(f'<div class="queue-name" style="--queue: {colour}; margin-left: {indent}rem"><span>{text}</span></div>')
    inputs = []
    if resource:
        if path == ROOT:
            most.caption("the whole cluster")
        else:
            inputs += [(guaranteed, _limit(form, "guaranteed", resource)), (most, _limit(form, "max", resource))]
        cap = form.input("max_applications")
        inputs.append((applications, replace(cap, label=cap.full_label, subject="", labelled=False)))
    for column, one in inputs:
        with column:
            draw(one)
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
    show_messages([one for _, one in inputs])
    if is_open:
        with st.container(border=True):
            _details(form, tree, path, has_properties=resource is not None)


def _open(queue: Identity, path: str) -> None:
    st.session_state["open-queue"] = (queue, path)


def _close() -> None:
    st.session_state.pop("open-queue", None)


def _limit(form: Form, name: str, resource: str) -> Input:
    address = (*form.address, name, resource)
    return Input(
        address,
        f"{form.fields[name].title} of {form.subject} ({resource})",
        value_text(value_at(current_scenario(), address)),
        placeholder="no limit" if name == "max" else "none",
        read=partial(read_amount, resource),
        labelled=False,
    )


def _details(form: Form, tree: dict[str, Queue], path: str, *, has_properties: bool) -> None:
    if path != ROOT:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            one = form.input("path")
            grid([replace(one, help=f"{one.help} Its children, jobs, actions and sliders follow a change.")], 1)
            remove_button("Remove", form.address)
        show_refusal(str(form.address))
    if has_properties:
        from_above = inherited(tree[ancestor].properties for ancestor in reversed(lineage(path)[1:]))
        grid([_property(form, name, from_above) for name in PROPERTIES | tree[path].properties], 3)
    others = ["path", "properties", *_COLUMNS]
    form.draw(form.names(rare=False, but=others) + form.names(rare=True, but=others), 3)


def _property(form: Form, name: str, inherited: dict[str, str]) -> Input:
    address = (*form.address, "properties", name)
    value = value_at(current_scenario(), address) or ""
    one = Input(address, name, value, read=partial(_read_property, name), subject=form.subject)
    if name not in PROPERTIES:
        return replace(one, help="This property is not modelled. Empty it to remove it.")
    known = PROPERTIES[name]
    unset = f"{value_of(name, inherited) or 'never'} ({'inherited' if name in inherited else 'not set'})"
    one = replace(one, label=known.title, help=f"{escape_markdown(known.description)} `{name}`", placeholder=unset)
    return replace(one, kind="choice", options={"": unset} | {c: c for c in known.choices}) if known.choices else one


def _read_property(name: str, text: str) -> str | None:
    """A file may hold a value that YuniKorn ignores, but nobody means to type one."""
    text = text.strip()
    if text and name in PROPERTIES and not PROPERTIES[name].accepts(text):
        raise ValueError(f"YuniKorn would ignore {quote(text)}. Use {PROPERTIES[name].allowed}.")
    return text or None


def _add_form() -> None:
    def submitted() -> None:
        if path := st.session_state["new-queue"].strip().lower():
            entry = {"path": path if path.partition(".")[0] == ROOT else f"{ROOT}.{path}"}
            if attempt(str(QUEUES), lambda draft: draft.added(QUEUES, entry)):
                st.session_state["new-queue"] = ""

    with st.form("add-queue", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "A new queue's path, such as root.research.vision"
        st.text_input("New queue", key="new-queue", placeholder=hint, label_visibility="collapsed")
        st.form_submit_button("Add a queue", icon=":material/add:", on_click=when_clicked(submitted))
    show_refusal(str(QUEUES))
