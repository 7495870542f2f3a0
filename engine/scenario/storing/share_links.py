"""The query parameters of a share link: `at=TIME.POSITION&scenario=TOKEN`.

The moment comes first, so that a link cut off anywhere lacks the end of its token, and is refused.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...notation.limits import MAX_UNPACKED_BYTES
from ..checks.validation import from_data
from ..model.scenario import Scenario
from .link_tokens import damaged_link, unpack

AT, SCENARIO = "at", "scenario"


@dataclass(frozen=True)
class Shared:
    scenario: Scenario
    time: int
    """In ticks."""
    position: int | None
    """How many events of the log have happened; None for all of those up to the time."""


def moment_text(time: int, position: int | None) -> str:
    return str(time) if position is None else f"{time}.{position}"


def read_moment(text: str) -> tuple[int, int | None]:
    """The time and the position. Raises `ScenarioError`."""
    if not (moment := re.fullmatch(r"([0-9]{1,15})(?:\.([0-9]{1,15}))?", "".join(text.split()))):
        raise damaged_link()
    return int(moment[1]), int(moment[2]) if moment[2] else None


def read_share_link(parameters: Mapping[str, str], most_bytes: int = MAX_UNPACKED_BYTES) -> Shared:
    """Raises `ScenarioError`."""
    data = unpack(parameters.get(SCENARIO, ""), most_bytes)
    if not isinstance(data, dict):
        raise damaged_link()
    return Shared(from_data(data), *read_moment(parameters.get(AT, "0.0")))
