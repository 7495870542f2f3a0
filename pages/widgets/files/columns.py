"""Pickers that say which column of a table holds which field."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from engine.api.files import FIELDS, Column, DroppedFile, Preview, UnitQuestion, units_of, with_unit

from ..callbacks import when_clicked, when_edited
from ..text import escape_markdown, list_problems
from .batch import Batch, change_file, current_batch

_TITLES = {"cpu": "CPU", "gpu": "GPU", "split": "Nodes of a job", "checkpoint": "Checkpoint interval"}
_TIME_UNITS = {"s": "seconds", "ms": "milliseconds", "m": "minutes", "h": "hours", "d": "days"}
_TIME_UNITS |= {"dmy": "day first", "mdy": "month first"}
_OTHER_UNITS = {"m": "thousandths", "B": "bytes"}


def _title(field: str) -> str:
    return _TITLES.get(field, field.capitalize())


def ask_unit(file: DroppedFile, question: UnitQuestion) -> None:
    field = question.field
    st.warning(f"Choose the unit of **{_title(field)}**.\n\n{list_problems([question])}", icon=":material/help:")
    with st.container(horizontal=True, gap="xsmall"):
        for unit in question.likely_units:
            answer = when_clicked(_answer, file.id, field, unit)
            st.button(_unit_title(field, unit), key=f"answer {field} {unit} {file.id}", on_click=answer)


def _answer(id: str, field: str, unit: str) -> None:
    if (file := current_batch().file(id)) and field in file.columns:
        st.session_state[_unit_key(file, field)] = unit
        change_file(id, columns={**file.columns, field: Column(file.columns[field].header, unit)})


def column_pickers(batch: Batch, file: DroppedFile, table: Preview) -> None:
    is_open = file.needs_columns or file.is_being_picked or bool(batch.problems)
    with st.expander(f"The columns of {escape_markdown(file.name)}", expanded=is_open):
        with st.container(key=f"columns-heading-{file.id}", horizontal=True, vertical_alignment="center"):
            st.caption(
                "Choose the column that holds each field, and leave the rest empty. A job trace needs its times and "
                "each job's resources. A table without times is a list of nodes."
                + ("" if file.needs_columns else " A change applies at once."),
                width="stretch",
            )
            if file.needs_columns:
                confirm = when_clicked(partial(change_file, file.id, needs_columns=False))
                st.button("Import with these columns", key=f"pick {file.id}", type="primary", on_click=confirm)
        rows = {header: [row[index] for row in table.rows] for index, header in enumerate(table.headers)}
        st.dataframe(rows, hide_index=True, row_height=26, height="content")
        headers = list(dict.fromkeys(filter(None, table.headers)))
        with st.container(key=f"pickers-{file.id}"):
            for field in FIELDS:
                _pick(file, field, headers)
        key = _with_default(f"other resources {file.id}", [field for field in file.columns if field not in FIELDS])
        st.multiselect(
            "Columns of other resources, such as TPUs or licences",
            [header for header in headers if header not in FIELDS],
            key=key,
            on_change=when_edited(_take_resources, file.id, key),
            help="Each becomes a resource with its column's name.",
            placeholder="None",
        )


def _pick(file: DroppedFile, field: str, headers: list[str]) -> None:
    title, units, given = _title(field), units_of(field), file.columns.get(field, Column(""))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xxsmall"):
        key = _with_default(f"column {field} {file.id}", given.header or None)
        st.selectbox(
            title,
            headers,
            index=None,
            key=key,
            on_change=when_edited(_take_header, file.id, field, key),
            help=FIELDS[field],
            placeholder="None",
        )
        if given.header and units[1:]:
            key = _with_default(_unit_key(file, field), given.unit)
            st.selectbox(
                f"Unit of {title}",
                units,
                format_func=partial(_unit_title, field),
                key=key,
                on_change=when_edited(_take_unit, file.id, field, key),
                label_visibility="collapsed",
                width=130,
            )


def _unit_key(file: DroppedFile, field: str) -> str:
    return f"unit {field} {file.id} {file.columns[field].header}"


def _unit_title(field: str, unit: str) -> str:
    return (_TIME_UNITS if "h" in units_of(field) else _OTHER_UNITS).get(unit, unit or "as written")


def _with_default(key: str, value: object) -> str:
    """Only a picker whose own default is empty can be emptied again."""
    st.session_state.setdefault(key, value)
    return key


def _take_header(id: str, field: str, key: str) -> None:
    if key in st.session_state:
        _take(id, _columns(id) | {field: with_unit(field, Column(st.session_state[key] or ""))})


def _take_unit(id: str, field: str, key: str) -> None:
    if key in st.session_state and field in (columns := _columns(id)):
        _take(id, columns | {field: Column(columns[field].header, st.session_state[key])})


def _take_resources(id: str, key: str) -> None:
    if key in st.session_state:
        fields = {field: column for field, column in _columns(id).items() if field in FIELDS}
        _take(id, fields | {header: Column(header) for header in st.session_state[key]})


def _columns(id: str) -> dict[str, Column]:
    return dict(file.columns) if (file := current_batch().file(id)) else {}


def _take(id: str, columns: Mapping[str, Column]) -> None:
    change_file(id, columns=columns, is_being_picked=True)
