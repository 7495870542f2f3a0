"""Whether an export may take the place of a file that is already there."""

import re

from ..formats import Report
from ..formats.documents import documents
from ..formats.file_text import text_of
from ..formats.writing.edited_data import is_same
from ..formats.writing.formats import CodeFormat, Format
from ..notation.errors import ScenarioError
from ..notation.phrases import some_of
from ..scenario.model.scenario import Scenario
from .files import Export, export, format_of

_COMMENT = re.compile(r"(?:^|\s)(#.*)", re.MULTILINE)


def loss_by_replacing(
    existing: tuple[str, bytes], result: Export, scenario: Scenario, chosen: Format, original: bytes | None
) -> str:
    """Why the file must stay, as a sentence with a remedy. Empty if it would lose nothing but the tuned values."""
    name, content = existing
    if not content.strip() or content == result.content:
        return ""
    if content == original:
        remedy = "If you did not remove or rename that yourself, import the file again."
        lost = some_of(result.removed)
        return lost and f"It would lose {lost}, which the scenario does not have. {remedy}"
    if _differs_only_in_settings(existing, result, scenario, chosen):
        return ""
    if original is None and chosen.takes_original and format_of(name, content) is chosen:
        return f"A new file would lose its other content. To change only the tuned values, add --original {name}."
    return "It holds other content, which would be lost. Name another file."


def _differs_only_in_settings(existing: tuple[str, bytes], result: Export, scenario: Scenario, chosen: Format) -> bool:
    """True of an earlier export that nobody has edited: tuning it in place would give this export."""
    name = existing[0]
    try:
        text = text_of(*existing)
        if isinstance(chosen, CodeFormat):
            old_lines, new_lines = (set(chosen.without_settings(code).splitlines()) for code in (text, result.text))
            return old_lines <= new_lines
        if not set(_COMMENT.findall(text)) <= set(_COMMENT.findall(result.text)):
            return False
        tuned = export(scenario, chosen.key, existing, everything=not result.left_out, may_switch=True)
        old, new = ([each.value for each in documents(name, side.text, Report())] for side in (tuned, result))
    except ScenarioError:
        return False
    return not tuned.removed and is_same(old, new)
