"""Remembering what was worked out from a part of a scenario, which is immutable but cannot be hashed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

_Given = TypeVar("_Given")
_Result = TypeVar("_Result")


@dataclass(frozen=True, eq=False)
class _Same(Generic[_Given]):
    value: _Given

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


def cached_by_identity(work_out: Callable[[_Given], _Result]) -> Callable[[_Given], _Result]:
    """Keeps the results for the last few objects that it was given."""

    @lru_cache(maxsize=4)
    def cached(same: _Same[_Given]) -> _Result:
        return work_out(same.value)

    return lambda given: cached(_Same(given))
