"""Pickers that say which column of a table holds which field."""

import streamlit as st

from engine.formats.tables import FIELDS, Column, Preview, units_of

from ..text import escape_markdown
from .batch import Batch

_TITLES = {"cpu": "CPU", "gpu": "GPU"}
_TIME_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "dmy": "day first", "mdy": "month first"}
_OTHER_UNITS = {"m": "thousandths", "B": "bytes"}


def column_pickers(batch: Batch, name: str, table: Preview) -> None:
    file = batch.files[name]
    key = f"{name} {hash(file.content)}"
    with st.expander(f"The columns of {escape_markdown(name)}", expanded=file.needs_columns or bool(batch.problems)):
        heading = st.container(key=f"columns-heading-{key}", horizontal=True, vertical_alignment="center")
        heading.caption(
            "Say which column holds what, and leave the rest empty. A job trace needs its times, and what each job "
            "asks for. A table without times is a list of nodes.",
            width="stretch",
        )
        rows = {header: [row[index] for row in table.rows] for index, header in enumerate(table.headers)}
        st.dataframe(rows, hide_index=True, row_height=26, height="content")
        given = table.columns if file.columns is None else file.columns
        with st.container(key=f"pickers-{key}"):
            picked = {field: _pick(field, table, given.get(field), key) for field in FIELDS}
        others = [field for field in given if field not in FIELDS]
        for header in st.multiselect(
            "Columns of other resources, such as TPUs or licences",
            table.headers,
            [given[field].header for field in others],
            key=f"other resources {key}",
            help="Each becomes a resource with its column's name.",
            placeholder="None",
        ):
            field = next((field for field in others if given[field].header == header), header)
            picked[field] = given[field] if field in others else Column(header)
        columns = {field: column or Column("") for field, column in picked.items()}
        if heading.button("Import with these columns", key=f"pick {key}", type="primary"):
            batch.pick(name, columns)
            st.rerun()


def _pick(field: str, table: Preview, given: Column | None, key: str) -> Column | None:
    title, units = _TITLES.get(field, field.capitalize()), units_of(field)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xxsmall"):
        header = st.selectbox(
            title,
            table.headers,
            index=None,
            key=_preset(f"column {field} {key}", (given.header or None) if given else None),
            help=FIELDS[field],
            placeholder="None",
        )
        unit = ""
        if header is not None and units[1:]:
            unit = st.selectbox(
                f"Unit of {title}",
                units,
                format_func=lambda unit: (_TIME_UNITS if "h" in units else _OTHER_UNITS).get(
                    unit, unit or "as written"
                ),
                key=_preset(f"unit {field} {key}", given.unit if given else ""),
                label_visibility="collapsed",
                width=130,
            )
    return None if header is None else Column(header, unit)


def _preset(key: str, value: str | None) -> str:
    """Only a picker whose own default is empty can be emptied again."""
    st.session_state.setdefault(key, value)
    return key
