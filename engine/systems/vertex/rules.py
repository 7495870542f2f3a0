"""What Vertex AI refuses when a Ray cluster is created."""

from collections.abc import Iterator

from ...machines.catalogue import accelerator_prices, catalogue
from ...notation.durations import format_duration
from ...notation.errors import LocatedProblem, Location, quote, suggest, within
from ...scenario.checks.rules import Rules
from ...scenario.model.cluster import Pool
from ...scenario.model.scenario import Scenario
from ..ray.rules import RayRules
from ..ray.settings import RayPoolSettings, RaySettings
from .pools import IDLE_TIMEOUT, UPSCALING_SPEED, is_merged_with_head, with_fixed_settings
from .settings import VertexPoolSettings, VertexSettings


class VertexRules(Rules):
    def autoscaler_problems(self, scenario: Scenario) -> Iterator[LocatedProblem]:
        settings, ray = VertexSettings.of(scenario.autoscaler), RaySettings.of(scenario.autoscaler)
        if ray.upscaling_speed not in (None, UPSCALING_SPEED):
            message = f"{ray.upscaling_speed:g} is refused: on Vertex AI the upscaling speed cannot be set."
            yield ("autoscaler", "upscaling_speed"), f"{message} Leave it out; it is always {UPSCALING_SPEED:g}."
        yield from _idle_timeout(ray.idle_timeout, ("autoscaler",))
        yield from _machine_type(scenario, settings.head_machine_type, ("autoscaler", "head_machine_type"))
        if settings.mode == "auto":
            yield from RayRules().autoscaler_problems(with_fixed_settings(scenario))
        known = catalogue(scenario)
        for index, pool in enumerate(scenario.pools):
            where = ("pools", index)
            yield from _idle_timeout(RayPoolSettings.of(pool).idle_timeout, where)
            if pool.machine_type in known:  # An unknown one is refused under any autoscaler.
                yield from _machine_type(scenario, pool.machine_type, (*where, "machine_type"))
            if settings.mode == "auto":
                yield from within(where, _autoscaled_counts(pool))
            elif not pool.initial_nodes and not is_merged_with_head(scenario, pool):
                message = "0 is refused: on Vertex AI a pool that is scaled by hand has at least 1 node. Use 1 or more."
                yield (*where, "initial"), message
            yield from within(where, _accelerators(scenario, pool))


def _idle_timeout(seconds: float | None, owner: Location) -> Iterator[LocatedProblem]:
    if seconds is not None and seconds != IDLE_TIMEOUT:
        message = f"{format_duration(seconds)} is refused: on Vertex AI the idle timeout cannot be set."
        yield (*owner, "idle_timeout"), f"{message} Leave it out; it is always {format_duration(IDLE_TIMEOUT)}."


def _machine_type(scenario: Scenario, name: str | None, where: Location) -> Iterator[LocatedProblem]:
    offered = [each.name for each in catalogue(scenario).of_cloud("gcp")]
    if name and name not in offered:
        message = f"{quote(name)} is not one of the catalogue's Google Cloud machines. {suggest(name, offered)}"
        yield where, f"{message} Or add it under instance_types, with cloud: gcp."


def _autoscaled_counts(pool: Pool) -> Iterator[LocatedProblem]:
    if pool.max is None:
        message = "The max is missing: when Vertex AI autoscales, every worker pool needs a max_replica_count."
        yield ("max",), f"{message} Give a max of {pool.min + 1:,} or more, or use mode: manual."
    elif pool.max == pool.min:
        message = f"{pool.max:,} is refused: Vertex AI needs min_replica_count strictly below max_replica_count."
        yield ("max",), f"{message} Use {pool.min + 1:,} or more, or mode: manual for a fixed size."
    if pool.initial_nodes < pool.min:
        message = f"{pool.initial_nodes:,} is refused: Vertex AI needs a node count between the min and the max."
        yield ("initial",), f"{message} Use {pool.min:,} or more, or leave it out to start at the min."


def _accelerators(scenario: Scenario, pool: Pool) -> Iterator[LocatedProblem]:
    own, prices = VertexPoolSettings.of(pool), accelerator_prices()
    if not (count := own.accelerator_count):
        return
    named = catalogue(scenario).get(pool.machine_type or "")
    built_in = named.resources.get("gpu", 0) if named else 0
    if not own.accelerator_type:
        message = f"The accelerator type is missing: Vertex AI refuses an accelerator_count of {count:,} without one."
        yield ("accelerator_type",), f"{message} Name one, such as {next(iter(prices))}, or set the count to 0."
    elif not pool.machine_type:
        message = "The machine type is missing, and accelerators are attached to one."
        yield ("machine_type",), f"{message} Name one, or put gpu in the pool's resources."
    elif built_in and count != built_in:
        message = f"{count:,} is not the number of GPUs built into {pool.machine_type}."
        yield ("accelerator_count",), f"{message} Use {built_in:g}, or leave it out."
    elif not built_in and own.accelerator_type not in prices and not pool.price_per_hour:
        message = f"The catalogue has no price for {quote(own.accelerator_type)}."
        remedy = f"{suggest(own.accelerator_type, prices)} Or give the pool a price_per_hour."
        yield ("accelerator_type",), f"{message} {remedy}"
