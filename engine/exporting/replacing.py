"""Whether an export may take the place of a file that is already there."""

import re

from ..formats.documents import documents, text_of
from ..formats.report import Report
from ..formats.writing.edited_data import is_same
from ..notation.errors import ScenarioError
from ..notation.phrases import some_of
from ..scenario.model.scenario import Scenario
from .files import Export, Format, export, format_of

_COMMENT = re.compile(r"(?:^|\s)(#.*)", re.MULTILINE)
_SETTING_IN_CODE = re.compile(r'(?<=_count=)\d+|(?<=_type=)"[^"]*"')


def loss_by_replacing(
    existing: tuple[str, bytes], result: Export, scenario: Scenario, chosen: Format, original: bytes | None
) -> str:
    """Why the file must stay, as a sentence with a remedy. Empty if it would lose nothing but the tuned values."""
    name, content = existing
    if not content.strip() or content == result.content:
        return ""
    if content == original:
        if not result.removed:
            return ""
        return (
            f"It would lose {some_of(result.removed)}, which the scenario does not have. "
            "If you did not remove or rename that yourself, import the file again."
        )
    if _differs_only_in_settings(existing, result, scenario, chosen):
        return ""
    if original is None and chosen.takes_original and format_of(name, content) is chosen:
        return f"A new file would drop what it holds. To change only the tuned values, add --original {name}."
    return "It holds other content, which would be lost. Name another file."


def _differs_only_in_settings(existing: tuple[str, bytes], result: Export, scenario: Scenario, chosen: Format) -> bool:
    """True of an earlier export that nobody has edited: tuning it in place would give this export."""
    name = existing[0]
    try:
        text = text_of(*existing)
        if not chosen.takes_original:
            return _lines_of_code(text) <= _lines_of_code(result.text)
        if not set(_COMMENT.findall(text)) <= set(_COMMENT.findall(result.text)):
            return False
        tuned = export(scenario, chosen.key, existing, everything=not result.left_out, may_switch=True)
        old, new = ([each.value for each in documents(name, side.text, Report())] for side in (tuned, result))
    except ScenarioError:
        return False
    return not tuned.removed and is_same(old, new)


def _lines_of_code(text: str) -> set[str]:
    return set(_SETTING_IN_CODE.sub("", text).splitlines())
