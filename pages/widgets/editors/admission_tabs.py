"""The Queues page's tabs under a system that admits workloads."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from engine.api.forms import Block, Form, queue_forms
from engine.api.scenarios import Scenario

from .blocks import draw
from .queues_tab import queues_tab
from .stack import layer_box
from .system_cards import admission_card, scheduler_card


def admission_tabs(scenario: Scenario) -> dict[str, Callable[[], None]]:
    own = queue_forms(scenario).admission_tabs(Form(scenario, ("admission",)))
    return {
        "Queues and quotas": queues_tab,
        **{title: partial(_card, blocks) for title, blocks in own.items()},
        "Configuration": partial(_configuration_tab, scenario),
    }


def _card(blocks: list[Block]) -> None:
    with st.container(border=True):
        draw(blocks)


def _configuration_tab(scenario: Scenario) -> None:
    left, right = st.container(key="wide-columns").columns([4, 3])
    with left, st.container(border=True):
        admission_card(Form(scenario, ("admission",)), on_queues_page=True)
    with right, layer_box("scheduler", border=True):
        scheduler_card(Form(scenario, ("scheduler",)))
