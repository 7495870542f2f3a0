"""Where a lesson's facts come from, and what it assumes."""

from html import escape

from .prose import prose, show, tag
from .visit import Visit

_OWN = "This lesson did not ship with Scalescope. The runs are simulated here, and the words are its author's."


def show_credits(visit: Visit) -> None:
    lesson, is_shipped = visit.lesson, visit.name is not None
    parts = [] if is_shipped else [tag("p", _OWN), tag("p", lesson.summary or "")]
    if lesson.assumed:
        parts += [tag("h3", "What is assumed"), prose(lesson.assumed)]
    if lesson.sources:
        sources = (_source(each.text, each.url, is_shipped) for each in lesson.sources)
        parts += [tag("h3", "Sources"), "<ul>", *sources, "</ul>"]
    show(*parts, style="credits")


def _source(text: str, url: str | None, is_trusted: bool) -> str:
    if url and is_trusted:
        return f'<li><a href="{escape(url)}" target="_blank" rel="noreferrer">{escape(text)}</a></li>'
    return tag("li", f"{text} ({url})" if url else text)
