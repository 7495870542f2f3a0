"""Users' text, made safe for Streamlit's Markdown."""

import re
from collections.abc import Iterable, Sequence

from engine.api.notation import Problem

_PROBLEMS_SHOWN = 8
# Punctuation that can mean nothing is left alone, since screen readers are given a label with its backslashes.
_MARKUP = re.compile(r"(?!(?<=[^\W_])[-._][^\W_]|(?<!\d)[()])[!-/:-@\[-`{-~]")


def escape_markdown(text: object) -> str:
    """Users' text for anywhere that Streamlit reads Markdown: labels, captions, tooltips and messages."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))
    # Links, emoji and icons are found after escapes are read, so a word joiner has to break them up.
    return re.sub(r"\\[:@](?=\S)|www(?=\\?\.)", "\\g<0>\u2060", escaped, flags=re.IGNORECASE)


def list_bullets(lines: Iterable[object]) -> str:
    return "\n".join(f"- {escape_markdown(line)}" for line in lines)


def list_problems(problems: Sequence[Problem]) -> str:
    """Markdown for the first few problems."""
    lines = [escape_markdown(problem) for problem in problems[:_PROBLEMS_SHOWN]]
    if (more := len(problems) - _PROBLEMS_SHOWN) > 0:
        lines.append(f"and {more:,} more")
    return lines[0] if len(lines) == 1 else "\n".join(f"- {line}" for line in lines)
