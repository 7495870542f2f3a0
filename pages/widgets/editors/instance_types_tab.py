"""The Instance types tab: the machines that the scenario adds, beside the whole catalogue."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from engine.machines.catalogue import InstanceType, catalogue
from engine.scenario.editing.new_entries import new_instance_type

from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from .forms import Form
from .lists import add_button, page_of, remove_button, table_height

PRICE = st.column_config.NumberColumn(format="$%.3f")
SIZE_COLUMNS = {"Memory": st.column_config.NumberColumn(format="%.1f Gi")}
_TYPES = ("instance_types",)
_TYPES_ON_A_PAGE = 3


def size_cells(resources: Mapping[str, float]) -> dict[str, float]:
    return {
        "CPU": resources.get("cpu", 0),
        "Memory": resources.get("memory", 0) / 2**30,
        "GPU": resources.get("gpu", 0),
    }


def catalogue_tab() -> None:
    scenario = current_scenario()
    own = scenario.instance_types
    left, right = st.columns(2)
    with left:
        st.subheader("Added by this scenario", anchor=False)
        st.caption("A pool can name these, and Karpenter can buy them. One with a built-in type's name replaces it.")
        with st.container():
            for index in page_of(_TYPES, [each.name for each in own], _TYPES_ON_A_PAGE):
                _card(index, own[index])
        add_button("Add an instance type", _TYPES, new_instance_type)
        show_refusal(str(_TYPES))
    with right:
        st.subheader("The catalogue", anchor=False)
        st.caption("Built-in prices are for an hour on demand: AWS's in us-east-1, Compute Engine's in us-central1.")
        table = [
            {
                "Name": each.name,
                "Cloud": each.cloud,
                **size_cells(each.resources),
                "GPU model": each.gpu_model,
                "Price": each.price_per_hour,
            }
            for each in sorted(catalogue(scenario).values(), key=lambda each: each not in own)
        ]
        config = {**SIZE_COLUMNS, "Price": PRICE}
        st.dataframe(pd.DataFrame(table), hide_index=True, height=table_height(len(table), 16), column_config=config)


def _card(index: int, instance: InstanceType) -> None:
    form = Form(instance, (*_TYPES, index), instance.name)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{escape_markdown(instance.name)}**")
            st.space("stretch")
            remove_button("Remove", form.address)
        show_refusal(str(form.address))
        form.draw(form.names(rare=False), 3)
        form.draw_rare(3)
