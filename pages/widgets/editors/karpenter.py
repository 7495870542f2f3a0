"""The parts of a pool's card that make it a NodePool: requirements, what they let it buy, and budgets."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd
import streamlit as st

from engine.machines import aws
from engine.notation.phrases import counted
from engine.scenario.editing.drafts import Draft
from engine.scenario.editing.edits import Address, entry_at
from engine.scenario.editing.machine_choice import label_values, requirement_on
from engine.scenario.model.cluster import Pool
from engine.scenario.model.pool_machines import Machine, machines
from engine.scenario.model.scenario import Scenario

from ..refusals import show_refusal
from ..state import current_scenario
from .forms import Form
from .inputs import Input
from .instance_types_tab import PRICE, SIZE_COLUMNS, size_cells
from .lists import add_button, add_menu, entry_rows, table_height

_LABELS = sorted(aws.MODELLED_LABELS, key=lambda key: (key != aws.CAPACITY_TYPE, key))


def requirements(form: Form, pool: Pool) -> None:
    address = (*form.address, "requirements")
    st.markdown("**Requirements**", help=form.help("requirements"))
    entry_rows(
        address, [_requirement(form, pool, index) for index in range(len(pool.requirements))], (7.5, 3.2, 6, 2.4)
    )
    add_menu("Add a requirement", address, _LABELS, _new_requirement, type="tertiary")
    show_refusal(str(address))


def _new_requirement(scenario: Scenario, address: Address, label: str) -> Mapping[str, object]:
    return requirement_on(scenario, entry_at(scenario, address[:2]), label)


def _with_label(draft: Draft, address: Address, label: str) -> Draft:
    pool, index = entry_at(draft.scenario, address[:2]), int(address[3])
    others = pool.model_copy(update={"requirements": pool.requirements[:index] + pool.requirements[index + 1 :]})
    fields = {**requirement_on(draft.scenario, others, label), "min_values": None}
    return draft.changed({(*address[:-1], name): value for name, value in fields.items()})


def _requirement(owner: Form, pool: Pool, index: int) -> list[Input]:
    scenario, requirement = current_scenario(), pool.requirements[index]
    form = Form(requirement, (*owner.address, "requirements", index), f"requirement {index + 1} of {pool.name}")
    known = label_values(scenario, requirement.key)
    return [
        replace(form.choice("key", _LABELS, open_ended=True), apply=_with_label),
        form.input("operator"),
        replace(form.choice("values", known, open_ended=True), kind="choices", placeholder="Pick or type"),
        form.input("min_values"),
    ]


def offerings(pool: Pool) -> None:
    """What the pool may buy as it is set now."""
    by_type: dict[str, list[Machine]] = defaultdict(list)
    for machine in machines(current_scenario(), pool):
        by_type[machine.instance_type].append(machine)
    table = [
        {
            "Instance type": name or "custom",
            **size_cells(offers[0].resources),
            **{"On demand": None, "Spot": None},
            **{"Spot" if offer.spot else "On demand": offer.price_per_hour for offer in offers},
        }
        for name, offers in by_type.items()
    ]
    st.markdown(
        f"**May buy {counted(len(table), 'instance type')}**",
        help="Cheapest first, with prices for an hour. The sizes are what is left for asks after the system reserve "
        "and DaemonSets. The Instance types tab adds to the catalogue.",
    )
    st.dataframe(
        pd.DataFrame(table).dropna(axis="columns", how="all"),
        hide_index=True,
        height=table_height(len(table), 4),
        column_config={**SIZE_COLUMNS, "On demand": PRICE, "Spot": PRICE},
    )


def budgets(form: Form, pool: Pool) -> None:
    address = (*form.address, "budgets")
    st.markdown("**Disruption budgets**", help=form.help("budgets"))
    forms = [
        Form(budget, (*address, index), f"budget {index + 1} of {pool.name}")
        for index, budget in enumerate(pool.budgets)
    ]
    entry_rows(address, [[each.input(name) for name in each.fields] for each in forms], (2.4, 8, 4.5, 3))
    if not forms:
        st.caption("With none, consolidation takes up to 10% of the pool's nodes at once.")
    add_button("Add a budget", address, lambda _: {}, type="tertiary")
    show_refusal(str(address))
