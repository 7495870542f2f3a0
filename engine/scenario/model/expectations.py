"""What a scenario expects of its own run: partial snapshots, and bounds on the summary, that `check` compares."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, model_validator

from ...notation.errors import BrokenRules, LocatedProblem, Location, quote, raise_any
from ...notation.fields import Duration, Name, QueuePath, Section, setting
from ...notation.quantities import parse_quantity, resource_name
from .figures import FIGURES, Figure, figure

_ENDS = {"min", "max"}


def _bound(value: object, name: str) -> float | list[float]:
    if not isinstance(value, list):
        return parse_quantity(value, name)
    bounds = [parse_quantity(bound, name) for bound in value]
    if len(bounds) != 2 or bounds[0] > bounds[1]:
        raise ValueError(f"{value} is not a range. Write it as [low, high].")
    return bounds


def _read_figures(figures: dict[str, Any], where: Location, into: dict[str, Any]) -> Iterator[LocatedProblem]:
    for key, value in figures.items():
        is_flavor = where == ("flavors",)
        name = str(key) if is_flavor else resource_name(str(key))
        if isinstance(value, dict) and (is_flavor or not where):
            yield from _read_figures(value, (*where, key), into.setdefault(name, {}))
            continue
        try:
            into[name] = _bound(value, name)
        except ValueError:
            yield (*where, key), f"{quote(value)} is not a figure. Use a number, or a range written [low, high]."


def _figures(figures: dict[str, Any]) -> dict[str, Any]:
    read: dict[str, Any] = {}
    raise_any(_read_figures(figures, (), read))
    return read


Figures = Annotated[dict[str, Any], AfterValidator(_figures)]


@dataclass(frozen=True)
class Bound:
    """Both ends are included."""

    figure: Figure
    low: float
    high: float


def _entries(summary: dict[Any, Any], queue: str = "", where: Location = ()) -> Iterator[tuple[Location, str, Any]]:
    """Each bound as it is written, with its place and its figure's path."""
    for key, value in summary.items():
        place, name = (*where, str(key)), str(key).strip()
        if name == "queues" and not queue and isinstance(value, dict):
            for path, figures in value.items():
                if not isinstance(figures, dict):
                    raise BrokenRules([((*place, str(path)), "Name its figures, like {wait_p95: {max: 5m}}.")])
                yield from _entries(figures, f"queues[{path}].", (*place, str(path)))
        elif name in FIGURES and FIGURES[name].by_resource and isinstance(value, dict) and value.keys() - _ENDS:
            yield from (((*place, str(each)), f"{queue}{name}[{each}]", bound) for each, bound in value.items())
        else:
            yield place, queue + name, value


def _read_bound(path: str, written: Any) -> Bound:
    found = figure(path)
    if isinstance(written, dict) and written and written.keys() <= _ENDS:
        written = [written.get("min"), written.get("max")]
    ends = written if isinstance(written, list) else [written, written]
    if len(ends) != 2 or ends == [None, None] or any(isinstance(end, dict | list) for end in ends):
        raise ValueError("This is not a bound. Write it like {max: 5}, {min: 2}, [2, 5], or one exact value.")
    low, high = 0 if ends[0] is None else found.read(ends[0]), math.inf if ends[1] is None else found.read(ends[1])
    if low > high:
        raise ValueError(f"{quote(ends[0])} is above {quote(ends[1])}. Give the lower end first.")
    return Bound(found, low, high)


def _bad_bounds(summary: dict[str, Any]) -> Iterator[LocatedProblem]:
    for place, path, written in _entries(summary):
        try:
            _read_bound(path, written)
        except ValueError as error:
            yield place, str(error)


def _summary(summary: dict[str, Any]) -> dict[str, Any]:
    """It is kept as it was written, so that a saved file still says 5m and 60%."""
    raise_any(_bad_bounds(summary))
    return summary


class Checkpoint(Section):
    """Figures that the snapshot at one time must show, or bounds on the whole run's summary."""

    at: Duration | None = setting("At", "The time of the snapshot. Leave it out to check the summary.", None)
    cost: Annotated[Any, AfterValidator(lambda value: _bound(value, "cost"))] = setting(
        "Cost", "The cost up to that time.", None
    )
    pools: dict[Name, Figures] = setting("Pools", "Figures for each pool: a number or [low, high].", {})
    queues: dict[QueuePath, Figures] = setting("Queues", "Figures for each queue.", {})
    jobs: dict[Name, Figures] = setting("Jobs", "Figures for each job, or for the tasks of one in a Ray cluster.", {})
    ray_clusters: dict[Name, dict[Literal["pools"], dict[Name, Figures]]] = setting(
        "Ray clusters", "Figures for each Ray cluster's worker groups, like {ray: {pools: {gpu: {ready: 2}}}}.", {}
    )
    summary: Annotated[dict[str, Any], AfterValidator(_summary)] = setting(
        "Summary",
        "Bounds on the whole run's figures, with each queue's under queues. Write {max: 5m}, {min: 60%}, [low, high] "
        "or one value.",
        {},
    )

    def bounds(self) -> list[Bound]:
        return [_read_bound(path, written) for _, path, written in _entries(self.summary)]

    @model_validator(mode="after")
    def _is_for_a_time_or_the_whole_run(self) -> Self:
        if self.at is not None and self.summary:
            raise BrokenRules([(("summary",), "The summary covers the whole run. Give it its own entry, without at.")])
        if self.at is None and (self.cost is not None or self.pools or self.queues or self.jobs or self.ray_clusters):
            raise BrokenRules([(("at",), "The time is missing. Add at:, or put these figures under summary.")])
        return self
