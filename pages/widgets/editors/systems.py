"""Choosing the autoscaler and the scheduler, and saying how far each model can be trusted."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from engine.scenario.notes import AUTOSCALER_TITLES, SCHEDULER_TITLES

from ..state import current_scenario
from .forms import Form
from .inputs import grid

_OBSERVED = "Checked against reference cases observed on the real system."
MODELLED = {
    "autoscaler:none": "Pools keep the nodes that they start with, unless an action on the Workload page resizes them.",
    "autoscaler:ray": (
        f"Models Ray 2.61's autoscaler v2: packing pending asks onto pools, launch limits and idle removal. {_OBSERVED}"
    ),
    "autoscaler:cluster-autoscaler": (
        "Models node groups, expanders and scale-down timers. It adds nodes only for asks that the scheduler marks "
        "unschedulable. Follows the documentation and source only: it has not been compared with the real system."
    ),
    "scheduler:yunikorn": (
        f"Models YuniKorn v1.8: queue limits, ordering, priorities, reservations, preemption and gangs. {_OBSERVED}"
    ),
    "scheduler:ray": (
        f"Models Ray 2.61's core placement, with labels and placement groups. It has no queue limits. {_OBSERVED}"
    ),
}


def autoscaler_card() -> None:
    autoscaler = current_scenario().autoscaler
    _card(Form(autoscaler, ("autoscaler",)), AUTOSCALER_TITLES, f"autoscaler:{autoscaler.kind}")


def scheduler_card() -> None:
    scenario = current_scenario()
    usual = scenario.model_copy(update={"scheduler": scenario.scheduler.model_copy(update={"kind": None})})
    titles = {"": f"To suit the autoscaler: {SCHEDULER_TITLES[usual.scheduler_kind]}", **SCHEDULER_TITLES}
    _card(Form(scenario.scheduler, ("scheduler",)), titles, f"scheduler:{scenario.scheduler_kind}")


def _card(form: Form, titles: Mapping[str, str], system: str) -> None:
    kind = form.input("kind")
    with st.container(border=True):
        st.subheader(kind.label, anchor=False, help=kind.help)
        grid([replace(kind, labelled=False, options={name: titles.get(name, name) for name in kind.options})], 1)
        st.caption(MODELLED.get(system, "How far this model has been verified is not recorded."))
        form.draw(form.names(rare=False, but=["kind", "queues"]), 2)
        form.draw_rare(2)
