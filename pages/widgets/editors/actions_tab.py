"""The Actions tab: a table of all actions, and a form for the chosen one."""

import streamlit as st

from engine.scenario.editing.new_entries import new_action, new_bundles
from engine.scenario.forms.summaries import action_row, verb_title
from engine.scenario.model.actions import ACTIONS, Action, RequestResources

from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from .forms import Form
from .inputs import grid
from .lists import add_button, add_menu, picker, remove_button, table

_ACTIONS = ("actions",)


def actions_tab() -> None:
    actions = current_scenario().actions
    if not actions:
        st.info("An action is something that a person or a fault does in mid-run, such as losing a node. None is set.")
        _add_menu()
        show_refusal(str(_ACTIONS))
        return
    rows = [action_row(action) for action in actions]
    table(_ACTIONS, rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [f"{number}. {row['Action']} at {row['At']}" for number, row in enumerate(rows, 1)]
        index = picker("Action to edit", _ACTIONS, names)
        remove_button("Remove", (*_ACTIONS, index))
        st.space("stretch")
        _add_menu()
    show_refusal(str(_ACTIONS))
    show_refusal(str((*_ACTIONS, index)))
    with st.container(border=True):
        _action_form(Form(actions[index], (*_ACTIONS, index), f"action {index + 1}"), actions[index])


def _targets() -> dict[str, list[str]]:
    """The names that each field may hold, for the fields that name something."""
    scenario = current_scenario()
    return {
        "job": [job.name for job in scenario.jobs],
        "pool": [pool.name for pool in scenario.pools],
        "queue": list(scenario.queue_tree()),
    }


def _add_menu() -> None:
    lacking = {field for field, names in _targets().items() if not names}
    lacking |= {"node"} if "pool" in lacking else set()
    scenario = current_scenario()
    applies = {
        "set_queue": scenario.scheduler_kind == "yunikorn",
        "request_resources": scenario.autoscaler.has_head,
        "stop_autoscaler": scenario.autoscaler.kind != "none",
    }
    verbs = [
        verb for verb, model in ACTIONS.items() if applies.get(verb, True) and lacking.isdisjoint(model.model_fields)
    ]
    add_menu("Add an action", _ACTIONS, verbs, lambda now, _, verb: new_action(now, verb), format_func=verb_title)


def _action_form(form: Form, action: Action) -> None:
    st.markdown(f"**{verb_title(action.do)}.** {escape_markdown(type(action).__doc__)}")
    targets = _targets()
    names = form.names(rare=False, but=["bundles"])
    plain = [name for name in names if not form.is_resources(name)]
    grid([form.choice(name, targets[name]) if name in targets else form.input(name) for name in plain], 4)
    form.draw([name for name in names if name not in plain], 4)
    form.draw_rare(4)
    if isinstance(action, RequestResources):
        address = (*form.address, "bundles")
        st.caption(form.help("bundles"))
        for index, bundles in enumerate(action.bundles):
            inner = Form(bundles, (*address, index), form.subject)
            with st.container(border=True):
                inner.draw(inner.names(rare=False), 4)
                remove_button("Remove these bundles", inner.address)
                show_refusal(str(inner.address))
        add_button("Add bundles", address, lambda _: new_bundles())
        show_refusal(str(address))
