"""What can be told of a dropped file before any system's readers are loaded, which takes half a second."""

import re
from contextlib import suppress

from ..formats.file_text import top_of, unpacked_size
from ..importing.scenario_files import recognises
from ..notation.errors import ScenarioError
from ..notation.yaml_text import read_yaml
from ..scenario.model.scenario import Scenario

__all__ = ["is_large", "is_scenario_file", "opens_at_once"]

_SMALL_BYTES, _SMALL_ENTRIES = 2**17, 500
"""Either takes up to about half a second to import or export, and a worker takes longer than that to start."""
_SMALL_SCENARIO_BYTES = 512 * 2**10
_TOP_KEY = re.compile(r'(?:^|\A\s*\{\s*")(\w+)"?:', re.MULTILINE)


def is_scenario_file(content: bytes) -> bool:
    """A large file is judged by the keys at its top."""
    try:
        data = dict.fromkeys(_TOP_KEY.findall(top_of("", content))) if is_large(content) else read_yaml(content)
    except ScenarioError:  # An import reads more than one YAML document, and says what is wrong if it cannot.
        return False
    return isinstance(data, dict) and recognises(data)


def opens_at_once(scenario_file: bytes) -> bool:
    """Byte for byte, a scenario is read far sooner than an import. A gzipped one is left to the import."""
    return len(scenario_file) == unpacked_size("", scenario_file, _SMALL_SCENARIO_BYTES) <= _SMALL_SCENARIO_BYTES


def is_large(*things: object) -> bool:
    """Whether work on these contents of files and scenarios, or on collections of them, would stall the server."""
    return _weight(things) > 1


def _weight(thing: object) -> float:
    match thing:
        case bytes():
            with suppress(ScenarioError):  # A damaged file is refused at once.
                return unpacked_size("", thing, _SMALL_BYTES) / _SMALL_BYTES
        case Scenario():
            entries = len(thing.jobs) + len(thing.scheduler.queues) + sum(len(pool.nodes) for pool in thing.pools)
            return entries / _SMALL_ENTRIES
        case list() | tuple():
            return sum(map(_weight, thing))
        case dict():
            return sum(map(_weight, thing.values()))
    return 0
