"""The top bar's gallery of presets."""

import textwrap

import streamlit as st

from engine.api.notation import ScenarioError
from engine.api.scenarios import Card, may_see_saved, presets_by_topic, saved_cards

from ..callbacks import when_clicked
from ..privacy import is_private
from ..state import open_scenario
from ..text import escape_markdown, list_problems

_LONGEST_SENTENCE = 200


def gallery_menu() -> None:
    menu = st.popover("Presets", icon=":material/collections_bookmark:", key="presets", on_change="rerun")
    with menu, st.container(key="gallery"):
        with st.container(key="gallery-topics"):
            for topic, cards in presets_by_topic().items():
                with st.container(gap="xxsmall"):
                    st.subheader(topic, anchor=False)
                    for card in cards:
                        _show_card(card, f"preset-{card.name}")
        if menu.open and may_see_saved(is_private()) and (saved := saved_cards()):
            st.subheader("Saved", anchor=False)
            with st.container(key="gallery-saved"):
                for card in saved:
                    _show_card(card, f"saved-{card.name}")


def _show_card(card: Card, key: str) -> None:
    with st.container(key=f"card-{key}", gap=None):
        title = f"**{escape_markdown(card.title)}**"
        st.button(title, key=key, on_click=when_clicked(_open, card), type="tertiary", disabled=bool(card.problem))
        if card.problem:
            st.caption(f":red[Cannot be opened.] {escape_markdown(card.problem)}")
        else:
            st.caption(escape_markdown(textwrap.shorten(card.sentence, _LONGEST_SENTENCE, placeholder="…")))
            st.caption(card.systems)


def _open(card: Card) -> None:
    st.session_state["presets"] = False
    try:
        open_scenario(card.load(), preset_file=card.path)
    except ScenarioError as error:  # Its file has changed since the gallery was drawn.
        st.toast(f"**{escape_markdown(card.title)}** was not opened. {list_problems(error.problems)}", duration="long")
