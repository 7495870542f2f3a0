"""What has to change in a pool and in the autoscaler's settings to suit another autoscaler, version or mode."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ....machines.aws import CAPACITY_TYPE
from ....machines.catalogue import catalogue
from ....notation.durations import format_duration
from ....notation.limits import MAX_NODES
from ....notation.quantities import describe_resources
from ....systems.vertex.pools import IDLE_TIMEOUT, UPSCALING_SPEED, is_merged_with_head
from ...checks.largest_size import placed_by_hand
from ...model.cluster import Autoscaler, Pool
from ...model.pool_machines import machines
from ...model.scenario import Scenario
from ..machine_choice import ANY_MACHINE, CLOUD_OF, likeliest_machine, machine_choice, nodes_within_limits, written_out

_USUAL_MAX = 10

_Change = tuple[Mapping[str, Any], str]
"""New values for some fields of one section, and the words that tell of them."""


class Origin(NamedTuple):
    """The autoscalers for which a pool was written, which decide what its fields mean."""

    kind: str
    mode: str
    machine_kind: str

    @classmethod
    def of(cls, settings: Autoscaler) -> "Origin":
        return cls(settings.kind, settings.mode if settings.kind == "vertex" else "auto", settings.kind)


def adapted_autoscaler(target: Scenario) -> tuple[Autoscaler, list[str]]:
    """`target` has the new autoscaler, but has not been checked."""
    changes = list(_settings(target))
    fields = {name: value for values, _ in changes for name, value in values.items()}
    return Autoscaler.model_validate(target.autoscaler.model_dump() | fields), [words for _, words in changes]


def adapted_pool(target: Scenario, pool: Pool, origin: Origin) -> tuple[Pool, list[str]]:
    """A pool that is back under its own autoscaler changes only where that one would now refuse it."""
    told = []
    for step in (_machine_and_its_labels, _labels, _whole_resources, _size, _timeout):
        for fields, words in step(origin, target, pool):
            pool = Pool.model_validate(pool.model_dump() | dict(fields))
            told.append(f"Pool {pool.name} {words}")
    return pool, told


def _settings(target: Scenario) -> Iterator[_Change]:
    settings: Autoscaler = target.autoscaler
    if settings.kind == "vertex":
        if settings.upscaling_speed not in (None, UPSCALING_SPEED):
            was = f"The upscaling speed of {settings.upscaling_speed:g}"
            yield {"upscaling_speed": None}, f"{was} was cleared: Vertex AI fixes it at {UPSCALING_SPEED:g}."
        if settings.idle_timeout != IDLE_TIMEOUT:
            was = f"The idle timeout of {format_duration(settings.idle_timeout)}"
            yield {"idle_timeout": None}, f"{was} was cleared: Vertex AI fixes it at {format_duration(IDLE_TIMEOUT)}."
    elif settings.kind == "ray":
        yield from _ray_settings(target)


def _ray_settings(target: Scenario) -> Iterator[_Change]:
    settings, least = target.autoscaler, sum(pool.min for pool in target.pools)
    if (head := {name: int(amount) for name, amount in settings.head.items()}) != settings.head:
        yield {"head": head}, f"The head now offers {describe_resources(head)}: Ray takes whole numbers only."
    if settings.version == "1.0" and not target.pools:
        yield {"version": "v2"}, "The version was set to v2, since Ray 1.0 needs a pool."
    elif settings.version == "1.0" and settings.target_utilization_fraction == 0:
        yield {"target_utilization_fraction": None}, "The target utilisation of 0 was cleared: Ray 1.0 divides by it."
    if settings.max_workers is not None and settings.max_workers < least:
        yield {"max_workers": least}, f"Max nodes in all was raised to {least:,}, the sum of the pools' mins."


def _under(kind: str, scenario: Scenario) -> Scenario:
    return scenario.model_copy(update={"autoscaler": scenario.autoscaler.model_copy(update={"kind": kind})})


def _machine_and_its_labels(origin: Origin, target: Scenario, pool: Pool) -> Iterator[_Change]:
    """Both start from the pool as it was, so that they pick the same machine."""
    yield from _machine(origin, target, pool)
    yield from _what_karpenter_gave(origin, target, pool)


def _machine(origin: Origin, target: Scenario, pool: Pool) -> Iterator[_Change]:
    kind, before = target.autoscaler.kind, _under(origin.machine_kind, target)
    if kind == origin.machine_kind or not machines(before, pool):
        return
    machine = likeliest_machine(before, pool)
    named = catalogue(before).get(machine.instance_type)
    is_foreign = named is not None and named.cloud != CLOUD_OF.get(kind, named.cloud)
    has_attached_gpus = pool.accelerator_count and "vertex" in (kind, origin.machine_kind)
    size = f"{describe_resources(machine.size)}, at ${machine.price_per_hour:,.2f} an hour"
    if machine_choice(pool) == ANY_MACHINE:
        fields = written_out(machine) if is_foreign or machine.spot else {"machine_type": machine.instance_type}
        words = f"now has one size of node, that of {machine.instance_type} ({size}): only Karpenter picks its own."
        yield {**fields, "spot": machine.spot}, words
    elif is_foreign or has_attached_gpus:
        why = "that machine is another cloud's" if is_foreign else "accelerators are attached only on Vertex AI"
        yield written_out(machine), f"now gives its own resources ({size}), since {why}."


def _what_karpenter_gave(origin: Origin, target: Scenario, pool: Pool) -> Iterator[_Change]:
    before = _under("karpenter", target)
    if origin.kind != "karpenter" or target.autoscaler.kind == "karpenter" or not machines(before, pool):
        return
    machine = likeliest_machine(before, pool)
    selected = {key for job in target.jobs for key in job.label_selector}.difference(pool.labels)
    if labels := {key: value for key, value in machine.labels.items() if key in selected}:
        yield {"labels": pool.labels | labels}, f"was given the labels that jobs select: {', '.join(labels)}."
    if pool.max is None and (most := nodes_within_limits(pool, machine.size)) is not None:
        most = min(max(most, pool.min, pool.initial_nodes), MAX_NODES)
        yield {"max": most}, f"was given a max of {most:,}, to match its limits."


def _labels(origin: Origin, target: Scenario, pool: Pool) -> Iterator[_Change]:
    own = [key for key in pool.labels if key.startswith("karpenter.sh/") and key != CAPACITY_TYPE]
    if target.autoscaler.kind == "karpenter" and own:
        labels = {key: value for key, value in pool.labels.items() if key not in own}
        yield {"labels": labels}, f"lost the labels that Karpenter sets itself: {', '.join(own)}."


def _whole_resources(origin: Origin, target: Scenario, pool: Pool) -> Iterator[_Change]:
    settings = target.autoscaler
    whole = {name: int(amount) for name, amount in pool.resources.items()}
    if whole != pool.resources and (settings.kind == "ray" or (settings.kind, settings.mode) == ("vertex", "auto")):
        yield {"resources": whole}, f"now offers {describe_resources(whole)}: Ray takes whole numbers only."


def _size(origin: Origin, target: Scenario, pool: Pool) -> Iterator[_Change]:
    kind, mode, _ = Origin.of(target.autoscaler)
    is_new = (origin.kind, origin.mode) != (kind, mode)
    size = _USUAL_MAX if pool.max is None else min(pool.max, _USUAL_MAX)
    if kind == "none" and is_new and size and not any(each.initial_nodes for each in target.pools):
        yield {"initial": size}, f"now starts with {size:,}, since nothing else would add nodes."
    largest = pool.initial_nodes if kind == "vertex" else placed_by_hand(target, pool)
    if (kind, mode) == ("vertex", "manual"):
        yield from _scaled_by_hand(target, pool, is_new=is_new)
    elif kind != "ray" and pool.max is not None and pool.max < largest:
        yield {"max": largest}, f"had its max raised from {pool.max:,} to {largest:,}, a size that it is set to have."
    elif kind == "vertex":
        yield from _autoscaled_on_vertex(pool, placed_by_hand(target, pool))


def _autoscaled_on_vertex(pool: Pool, largest: int) -> Iterator[_Change]:
    if pool.initial_nodes < pool.min:
        yield {"initial": None}, f"now starts at its min of {pool.min:,}, since Vertex AI takes no fewer."
    if pool.max is None:
        most = max(largest, pool.min + 1, _USUAL_MAX)
        yield {"max": most}, f"was given a max of {most:,}, which Vertex AI needs."
    elif pool.max == pool.min:
        words = f"had its max raised from {pool.max:,} to {pool.max + 1:,}: Vertex AI wants it above the min."
        yield {"max": pool.max + 1}, words


def _scaled_by_hand(target: Scenario, pool: Pool, *, is_new: bool) -> Iterator[_Change]:
    size = max(pool.initial_nodes, 0 if is_merged_with_head(target, pool) else 1)
    is_refused = size != pool.initial_nodes or (pool.max is not None and pool.max < size)
    if is_refused or (is_new and (pool.min, pool.max) != (0, None)):
        words = f"now starts with {size:,} and has no min or max, as a pool that is scaled by hand on Vertex AI."
        yield {"initial": size, "min": None, "max": None}, words


def _timeout(origin: Origin, target: Scenario, pool: Pool) -> Iterator[_Change]:
    if target.autoscaler.kind == "vertex" and pool.idle_timeout not in (None, IDLE_TIMEOUT):
        was = format_duration(pool.idle_timeout or 0)
        yield {"idle_timeout": None}, f"lost its own idle timeout of {was}, which cannot be set on Vertex AI."
