"""Packing a scenario or other data into a link or a browser tab's storage, and reading it back."""

from collections.abc import Mapping
from typing import Any

from ..notation.errors import ScenarioError
from ..notation.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from ..scenario.checks.validation import to_data
from ..scenario.editing.unused_labels import without_unused_labels
from ..scenario.model.scenario import Scenario
from ..scenario.storing.link_tokens import MAX_LINK_CHARACTERS, damaged_link, pack, unpack
from ..scenario.storing.loopback import EVERY_ADDRESS, is_loopback
from ..scenario.storing.share_links import AT, SCENARIO, Shared, moment_text, read_moment, read_share_link

__all__ = [
    "AT",
    "MAX_LINK_CHARACTERS",
    "SCENARIO",
    "damaged_link",
    "is_loopback",
    "means_own_machine",
    "moment_text",
    "pack",
    "packed_parameters",
    "read_link",
    "read_moment",
    "scenario_tokens",
    "share_parameters",
    "unpack",
    "unpack_from_tab",
]


def share_parameters(scenario: Scenario, moment: str) -> dict[str, object]:
    return {AT: moment, SCENARIO: to_data(without_unused_labels(scenario))}


def scenario_tokens(scenario: Scenario) -> tuple[str, str | None]:
    """The token for the tab's storage, and the token for a link if a link leaves something out."""
    linked = without_unused_labels(scenario)
    return pack(to_data(scenario)), None if linked is scenario else pack(to_data(linked))


def read_link(parameters: Mapping[str, str], is_from_tab: bool) -> Shared:
    """What a tab stored may be as large as an uploaded file. Raises `ScenarioError`."""
    return read_share_link(parameters, MAX_FILE_BYTES if is_from_tab else MAX_UNPACKED_BYTES)


def unpack_from_tab(token: str) -> Any:
    return unpack(token, MAX_FILE_BYTES)


def packed_parameters(parameters: Mapping[str, object]) -> dict[str, str] | None:
    """Text stays as it is, and other data is packed. None if it is too large for a link."""
    tokens = {name: pack(value) for name, value in parameters.items() if not isinstance(value, str)}
    try:
        for token in tokens.values():
            if len(token) > MAX_LINK_CHARACTERS:
                return None
            unpack(token)
    except ScenarioError:  # Repetitive data can pack into a short token, and still unpack past the reader's limit.
        return None
    return {name: tokens.get(name, str(value)) for name, value in parameters.items()}


def means_own_machine(host: str) -> bool:
    """Whether a link to this host leads to the machine of whoever opens it."""
    return is_loopback(host) or host in EVERY_ADDRESS
