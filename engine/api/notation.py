"""Reading and writing the values that people type, and saying what is wrong with them."""

from ..notation.durations import TICKS_PER_SECOND, format_clock, format_duration, parse_duration, ticks
from ..notation.errors import Problem, ScenarioError, quote, refuse
from ..notation.limits import MAX_FILE_BYTES, MAX_IMPORT_BYTES, MAX_UPLOAD_BYTES
from ..notation.phrases import counted, some_of
from ..notation.quantities import format_quantity, parse_typed_quantity, resource_name

__all__ = [
    "MAX_FILE_BYTES",
    "MAX_IMPORT_BYTES",
    "MAX_UPLOAD_BYTES",
    "Problem",
    "ScenarioError",
    "counted",
    "format_duration",
    "format_quantity",
    "format_tick",
    "parse_duration",
    "parse_typed_quantity",
    "quote",
    "refuse",
    "resource_name",
    "some_of",
    "ticks",
]


def format_tick(time: int) -> str:
    """A moment of a run, such as `2m30s`."""
    return format_clock(time / TICKS_PER_SECOND)
