"""Where a lesson's facts come from, and what it assumes."""

from html import escape

from engine.lessons.lesson import Source

from .prose import prose, show, tag
from .visit import Visit

_OWN = "This lesson did not ship with Scalescope. The runs are simulated here, and the words are its author's."


def show_credits(visit: Visit) -> None:
    lesson, is_shipped = visit.lesson, visit.name is not None
    parts = [] if is_shipped else [tag("p", _OWN), tag("p", lesson.summary or "")]
    if lesson.assumed:
        parts += [tag("h3", "What is assumed"), prose(lesson.assumed)]
    if lesson.sources:
        parts += [tag("h3", "Sources"), "<ul>", *(_source(source, is_shipped) for source in lesson.sources), "</ul>"]
    show(*parts, style="credits")


def _source(source: Source, trusted: bool) -> str:
    if source.url and trusted:
        return f'<li><a href="{escape(source.url)}" target="_blank" rel="noreferrer">{escape(source.text)}</a></li>'
    return tag("li", f"{source.text} ({source.url})" if source.url else source.text)
