"""From what a notebook has at hand to what the commands' functions take."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any

FilePath = str | PathLike[str]
Time = float | str | timedelta


def plain_data(value: Any) -> Any:
    """A copy as a file would hold it. NumPy's and pandas' values become Python's, and a timedelta becomes seconds."""
    if isinstance(value, Mapping):
        return {plain_data(key): plain_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain_data(each) for each in value]
    if isinstance(value, timedelta):
        return value.total_seconds()
    if hasattr(value, "columns"):  # A DataFrame. Running a scenario does not load pandas.
        frame = with_named_index(value)
        rows = zip(frame.to_dict("records"), frame.notna().to_dict("records"), strict=True)
        return plain_data([{key: cell for key, cell in row.items() if is_filled[key]} for row, is_filled in rows])
    if hasattr(value, "to_dict") and hasattr(value, "keys") and all(isinstance(key, str) for key in value.index):
        return plain_data(value.to_dict())
    if (kind := getattr(getattr(value, "dtype", None), "kind", "")) in ("m", "M") and not hasattr(value.dtype, "tz"):
        value = value.astype(f"{kind}8[us]")  # NumPy gives finer times as bare integers.
    return plain_data(value.tolist()) if hasattr(value, "tolist") else value


def with_named_index(frame: Any) -> Any:
    """A copy of a DataFrame, in which each level of the index that has a name is a column."""
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame.copy(deep=False)


def wrong_type(name: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"For {name}, give {wanted}, and not a value of type {type(value).__name__}.")


def as_dict(name: str, value: object, example: str) -> dict[str, Any]:
    data = {} if value is None else plain_data(value)
    if not isinstance(data, dict):
        raise wrong_type(name, f"a dict, such as {example}", value)
    return {str(key): each for key, each in data.items()}


def as_list(value: object) -> list[Any]:
    """One thing may stand for a list of one. Text is never taken letter by letter."""
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return list(map(plain_data, value))
    return [] if value is None else [plain_data(value)]


def as_count(name: str, value: object) -> int:
    if type(count := plain_data(value)) is not int:
        raise wrong_type(name, "a whole number, which says how many", value)
    return count


def as_path(name: str, value: object) -> Path:
    """No shell has expanded a ~ in it."""
    if not isinstance(value, str | PathLike):
        raise wrong_type(name, "a file's path", value)
    return Path(expanduser(value))  # noqa: PTH111 - pathlib's raises for a name such as ~draft.csv.
