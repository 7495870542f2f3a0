"""What Vertex AI refuses when a Ray cluster is created."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...machines.catalogue import accelerator_prices, catalogue
from ...notation.durations import format_duration
from ...notation.errors import LocatedProblem, Location, quote, suggest
from ..ray import rules
from .pools import IDLE_TIMEOUT, UPSCALING_SPEED, is_merged_with_head, with_fixed_settings

if TYPE_CHECKING:
    from ...scenario.model.cluster import Pool
    from ...scenario.model.scenario import Scenario


def faults(scenario: Scenario) -> Iterator[LocatedProblem]:
    settings = scenario.autoscaler
    if settings.upscaling_speed not in (None, UPSCALING_SPEED):
        message = f"{settings.upscaling_speed:g} is refused: on Vertex AI the upscaling speed cannot be set."
        yield ("autoscaler", "upscaling_speed"), f"{message} Leave it out; it is always {UPSCALING_SPEED:g}."
    yield from _idle_timeout(settings.idle_timeout, ("autoscaler",))
    yield from _machine_type(scenario, settings.head_machine_type, ("autoscaler", "head_machine_type"))
    if settings.mode == "auto":
        yield from rules.faults(with_fixed_settings(scenario))
    known = catalogue(scenario)
    for index, pool in enumerate(scenario.pools):
        where = ("pools", index)
        yield from _idle_timeout(pool.idle_timeout, where)
        if pool.machine_type in known:  # An unknown one is refused under any autoscaler.
            yield from _machine_type(scenario, pool.machine_type, (*where, "machine_type"))
        counts = _autoscaled_counts(pool) if settings.mode == "auto" else _manual_count(scenario, pool)
        yield from (((*where, *field), message) for field, message in (*counts, *_accelerators(scenario, pool)))


def _idle_timeout(seconds: float | None, owner: Location) -> Iterator[LocatedProblem]:
    if seconds is not None and seconds != IDLE_TIMEOUT:
        message = f"{format_duration(seconds)} is refused: on Vertex AI the idle timeout cannot be set."
        yield (*owner, "idle_timeout"), f"{message} Leave it out; it is always {format_duration(IDLE_TIMEOUT)}."


def _machine_type(scenario: Scenario, name: str | None, where: Location) -> Iterator[LocatedProblem]:
    offered = [each.name for each in catalogue(scenario).values() if each.cloud == "gcp"]
    if name and name not in offered:
        message = f"{quote(name)} is not one of the catalogue's Google Cloud machines. {suggest(name, offered)}"
        yield where, f"{message} Or add it under instance_types, with cloud: gcp."


def _autoscaled_counts(pool: Pool) -> Iterator[LocatedProblem]:
    if pool.max is None:
        message = "It is missing: when Vertex AI autoscales, every worker pool needs a max_replica_count."
        yield ("max",), f"{message} Give a max of {pool.min + 1:,} or more, or use mode: manual."
    elif pool.max == pool.min:
        message = f"{pool.max:,} is refused: Vertex AI wants min_replica_count strictly below max_replica_count."
        yield ("max",), f"{message} Use {pool.min + 1:,} or more, or mode: manual for a fixed size."
    if pool.initial_nodes < pool.min:
        message = f"{pool.initial_nodes:,} is refused: Vertex AI wants a count between the min and the max."
        yield ("initial",), f"{message} Use {pool.min:,} or more, or leave it out to start at the min."


def _manual_count(scenario: Scenario, pool: Pool) -> Iterator[LocatedProblem]:
    if not pool.initial_nodes and not is_merged_with_head(scenario, pool):
        yield (
            ("initial",),
            "0 is refused: on Vertex AI a pool that is scaled by hand has at least 1 node. Use 1 or more.",
        )


def _accelerators(scenario: Scenario, pool: Pool) -> Iterator[LocatedProblem]:
    count, prices = pool.accelerator_count, accelerator_prices()
    if not count:
        return
    named = catalogue(scenario).get(pool.machine_type or "")
    built_in = named.resources.get("gpu", 0) if named else 0
    if not pool.accelerator_type:
        message = f"It is missing: Vertex AI refuses an accelerator_count of {count:,} without a type."
        yield ("accelerator_type",), f"{message} Name one, such as {next(iter(prices))}, or set the count to 0."
    elif not pool.machine_type:
        yield ("machine_type",), "It is missing: accelerators go on a machine type. Name one, or put gpu in resources."
    elif built_in and count != built_in:
        message = f"{count:,} is not the number of GPUs built into {pool.machine_type}."
        yield ("accelerator_count",), f"{message} Use {built_in:g}, or leave it out."
    elif not built_in and pool.accelerator_type not in prices and not pool.price_per_hour:
        message = f"The catalogue has no price for {quote(pool.accelerator_type)}."
        remedy = f"{suggest(pool.accelerator_type, prices)} Or give the pool a price_per_hour."
        yield ("accelerator_type",), f"{message} {remedy}"
