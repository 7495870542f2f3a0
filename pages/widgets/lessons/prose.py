"""A lesson's words as HTML. Anybody can write a lesson, so its markup can make no link, image or tag."""

from html import escape

import streamlit as st
from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("zero").enable(["list", "emphasis", "backticks", "escape"])


def prose(text: str) -> str:
    html: str = _MARKDOWN.render(text)
    return html


def tag(name: str, text: str, style: str = "") -> str:
    return f'<{name} class="{style}">{escape(text)}</{name}>'


def show(*html: str, style: str = "") -> None:
    st.html(f'<div class="lesson-words {style}">{"".join(html)}</div>')
