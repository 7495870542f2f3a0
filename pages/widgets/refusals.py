"""A callback cannot draw where its widget stands, so it leaves its refusal for the page to show once."""

import streamlit as st


def note_refusal(place: str, markdown: str) -> None:
    st.session_state[f"refusal {place}"] = markdown


def take_refusal(place: str) -> str:
    return str(st.session_state.pop(f"refusal {place}", ""))


def show_refusal(place: str) -> None:
    slot = st.empty()  # What follows keeps its place on the page, and so its focus, when a refusal comes or goes.
    if text := take_refusal(place):
        slot.error(text, icon=":material/error:")
