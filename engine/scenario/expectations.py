"""What a scenario expects of its own run: partial snapshots that `check` compares."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator

from .errors import Fault, Location, quote, raise_any
from .fields import Duration, Name, QueuePath, Section, setting
from .quantities import parse_quantity, resource_name


def _bound(value: object, name: str) -> float | list[float]:
    if not isinstance(value, list):
        return parse_quantity(value, name)
    bounds = [parse_quantity(bound, name) for bound in value]
    if len(bounds) != 2 or bounds[0] > bounds[1]:
        raise ValueError(f"{value} is not a range. Write it as [low, high].")
    return bounds


def _read_figures(figures: dict[str, Any], where: Location, into: dict[str, Any]) -> Iterator[Fault]:
    for key, value in figures.items():
        name = resource_name(str(key))
        if isinstance(value, dict) and not where:
            yield from _read_figures(value, (key,), into.setdefault(name, {}))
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


class Checkpoint(Section):
    """Figures that the snapshot at one time must show. Each is a number or an inclusive range, [low, high]."""

    at: Duration = setting("At", "The time of the snapshot.")
    cost: Annotated[Any, AfterValidator(lambda value: _bound(value, "cost"))] = setting("Cost", "So far.", None)
    pools: dict[Name, Figures] = setting("Pools", "Figures by pool.", {})
    queues: dict[QueuePath, Figures] = setting("Queues", "Figures by queue.", {})
    jobs: dict[Name, Figures] = setting("Jobs", "Figures by job.", {})
