"""The Instance types tab: the machines that the scenario adds, beside the whole catalogue."""

import streamlit as st

from engine.api.forms import Form, catalogue_table, new_instance_type
from engine.api.notation import ScenarioError

from ..drops import drop_zone
from ..refusals import note_refusal, show_refusal, take_refusal
from ..state import current_scenario, set_scenario
from ..text import escape_markdown, list_problems
from .blocks import draw
from .lists import add_button, page_of, remove_button

_TYPES = ("instance_types",)
_TYPES_ON_A_PAGE = 3
_LOADING, _LOADED = "loading instance types", "loaded instance types"


def instance_types_tab() -> None:
    scenario = current_scenario()
    names = [each.name for each in scenario.instance_types]
    left, right = st.columns(2)
    with left:
        st.subheader("Added by this scenario", anchor=False)
        st.caption(
            "A pool can name these types, and an autoscaler that picks its own machines can buy them. A type that has "
            "the name of a built-in one replaces it."
        )
        _loader()
        with st.container():
            for index in page_of(_TYPES, names, _TYPES_ON_A_PAGE):
                _card(Form(scenario, (*_TYPES, index), names[index]))
        add_button("Add an instance type", _TYPES, new_instance_type)
        show_refusal(str(_TYPES))
    with right:
        st.subheader("The catalogue", anchor=False)
        _catalogue()


@st.fragment
def _catalogue() -> None:
    search = st.text_input("Search", placeholder="A name, cloud or GPU model, such as g5 or gcp L4", key="type-search")
    draw(catalogue_table(current_scenario(), search))


def _loader() -> None:
    drop_zone("Load types and prices from a CSV file", "instance-types", _load)
    st.caption(
        "Columns: `name`, `cpu`, `memory_gib` and `price`, and optionally `gpu`, `spot_price`, `max_pods` and `cloud`. "
        "A built-in type needs only its name and your price."
    )
    show_refusal(_LOADING)
    slot = st.empty()
    if report := take_refusal(_LOADED):
        slot.success(report, icon=":material/check:")


def _load(files: dict[str, bytes]) -> None:
    # Imported here, so that the page does not load every system's readers until a file comes.
    from engine.api.files import with_instance_types

    try:
        scenario, report = with_instance_types(current_scenario(), files)
    except ScenarioError as error:
        note_refusal(_LOADING, f"Nothing was loaded.\n\n{list_problems(error.problems)}")
        return
    set_scenario(scenario)
    note_refusal(_LOADED, "\n\n".join(escape_markdown(line) for lines in report.sections().values() for line in lines))


def _card(form: Form) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{escape_markdown(form.subject)}**")
            st.space("stretch")
            remove_button("Remove", form.address)
        show_refusal(str(form.address))
        draw(form.all_rows(3))
