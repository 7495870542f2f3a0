"""Changing the autoscaler, its version or its mode in one step, by adapting whatever the new one would refuse."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import aws
from .actions import Action
from .catalogue import catalogue
from .cluster import Autoscaler, Pool
from .durations import format_duration
from .edits import Address, with_values, without_entry
from .errors import ScenarioError, quote
from .largest import placed_by_hand
from .limits import MAX_NODES
from .machines import Machine, machines
from .model import Scenario, Slider
from .paths import with_settings
from .pool_edits import (
    ANY_MACHINE,
    CLOUD_OF,
    likeliest_machine,
    machine_choice,
    nodes_within_limits,
    with_machine,
    written_out,
)
from .quantities import describe_resources
from .vertex_pools import IDLE_TIMEOUT, UPSCALING_SPEED, is_merged_with_head

_USUAL_MAX = 10

_Change = tuple[Mapping[str, Any], str]
"""New values for some fields of one section, and the words that tell of them."""


@dataclass
class Switch:
    scenario: Scenario
    changes: list[str] = field(default_factory=list)
    """A sentence for each thing that had to change with it."""


def switched(scenario: Scenario, setting: str, value: object) -> Switch:
    """With the autoscaler's kind, version or mode set. Raises `ScenarioError` for what cannot be adapted."""
    original, told = scenario, []
    if (setting, value) == ("version", "1.0") and scenario.autoscaler.kind == "ray" and scenario.pools[1:]:
        kept, *gone = (pool.name for pool in scenario.pools)
        told.append(
            f"Ray 1.0 has one kind of worker, so {kept} was kept. Removed with their actions: {', '.join(gone)}."
        )
        scenario = _with_first_pool_only(scenario)
    target = scenario.model_copy(update={"autoscaler": scenario.autoscaler.model_copy(update={setting: value})})
    values: dict[Address, object] = {("autoscaler", setting): value}
    for fields, words in _settings(target):
        values |= {("autoscaler", name): new for name, new in fields.items()}
        told.append(words)
    for index, pool in enumerate(scenario.pools):
        for step in (_machine, _whole_resources, _size, _timeout):
            for fields, words in step(scenario, target, pool):
                values |= {("pools", index, name): new for name, new in fields.items()}
                pool = Pool.model_validate(pool.model_dump() | dict(fields))
                told.append(f"Pool {pool.name} {words}")
    adapted = with_values(scenario, values)
    sliders = [each for each in adapted.sliders if _works(adapted, each) or not _works(original, each)]
    gone_sliders = (quote(each.label) for each in original.sliders if each not in sliders)
    told += [f"The slider {label} was removed, since it would no longer work." for label in gone_sliders]
    return Switch(adapted.model_copy(update={"sliders": tuple(sliders)}), told)


def _with_first_pool_only(scenario: Scenario) -> Scenario:
    def stays(action: Action) -> bool:
        pool = getattr(action, "pool", None) or getattr(action, "node", "").rpartition("-")[0]
        return pool in ("", scenario.pools[0].name)

    actions = tuple(filter(stays, scenario.actions))
    reduced = scenario.model_copy(update={"actions": actions, "sliders": ()})
    while reduced.pools[1:]:
        reduced = without_entry(reduced, ("pools", 1))
    # A slider picks an action by its position, which may now be another's.
    sliders = [each for each in scenario.sliders if actions == scenario.actions or not each.path.startswith("actions")]
    return reduced.model_copy(update={"sliders": tuple(sliders)})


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
    if settings.version == "1.0" and target.pools[1:]:
        yield {"version": "v2"}, "The version was set to v2, since Ray 1.0 has only one kind of worker."
    elif settings.version == "1.0" and settings.target_utilization_fraction == 0:
        yield {"target_utilization_fraction": None}, "The target utilisation of 0 was cleared: Ray 1.0 divides by it."
    if settings.max_workers is not None and settings.max_workers < least:
        yield {"max_workers": least}, f"Max nodes in all was raised to {least:,}, the sum of the pools' mins."


def _machine(before: Scenario, target: Scenario, pool: Pool) -> Iterator[_Change]:
    kind = target.autoscaler.kind
    if kind == before.autoscaler.kind:
        return
    freed = pool.model_copy(update={"machine_type": None, "resources": {}})
    picks_again = kind == "karpenter" and pool.requirements and machines(target, freed)
    own = [
        key for key in pool.labels if key.startswith("karpenter.sh/") or (picks_again and key in aws.MODELLED_LABELS)
    ]
    if kind == "karpenter" and own:
        labels = {key: value for key, value in pool.labels.items() if key not in own}
        yield {"labels": labels}, f"lost the labels that Karpenter sets itself: {', '.join(own)}."
    if picks_again:
        yield with_machine(target, pool, ANY_MACHINE), "picks its machines by its requirements again."
        return
    machine = likeliest_machine(before, pool)
    named = catalogue(before).get(machine.instance_type)
    is_foreign = named is not None and named.cloud != CLOUD_OF.get(kind, named.cloud)
    has_attached_gpus = pool.accelerator_count and "vertex" in (kind, before.autoscaler.kind)
    size = f"{describe_resources(machine.size)}, at ${machine.price_per_hour:,.2f} an hour"
    if machine_choice(pool) == ANY_MACHINE:
        fields = written_out(machine) if is_foreign or machine.spot else {"machine_type": machine.instance_type}
        words = f"now has one size of node, that of {machine.instance_type} ({size}): only Karpenter picks its own."
        yield {**fields, "spot": machine.spot}, words
    elif is_foreign or has_attached_gpus:
        why = "that machine is another cloud's" if is_foreign else "accelerators are attached only on Vertex AI"
        yield written_out(machine), f"now gives its own resources ({size}), since {why}."
    if before.autoscaler.kind == "karpenter":
        yield from _what_karpenter_gave(before, pool, machine)


def _what_karpenter_gave(scenario: Scenario, pool: Pool, machine: Machine) -> Iterator[_Change]:
    selected = {key for job in scenario.jobs for key in job.label_selector}.difference(pool.labels)
    if labels := {key: value for key, value in machine.labels.items() if key in selected}:
        yield {"labels": pool.labels | labels}, f"was given the labels that jobs select: {', '.join(labels)}."
    if pool.max is None and (most := nodes_within_limits(pool, machine.size)) is not None:
        most = min(max(most, pool.min, pool.initial_nodes), MAX_NODES)
        yield {"max": most}, f"was given a max of {most:,}, to match its limits."


def _whole_resources(before: Scenario, target: Scenario, pool: Pool) -> Iterator[_Change]:
    settings = target.autoscaler
    whole = {name: int(amount) for name, amount in pool.resources.items()}
    if whole != pool.resources and (settings.kind == "ray" or (settings.kind, settings.mode) == ("vertex", "auto")):
        yield {"resources": whole}, f"now offers {describe_resources(whole)}: Ray takes whole numbers only."


def _size(before: Scenario, target: Scenario, pool: Pool) -> Iterator[_Change]:
    kind, mode = target.autoscaler.kind, target.autoscaler.mode
    largest = placed_by_hand(target, pool)
    if kind == "vertex":
        if (before.autoscaler.kind, before.autoscaler.mode) != (kind, mode):
            yield from _autoscaled_on_vertex(pool, largest) if mode == "auto" else _scaled_by_hand(target, pool)
        return
    size = _USUAL_MAX if pool.max is None else min(pool.max, _USUAL_MAX)
    if kind == "none" and size and not any(each.initial_nodes for each in target.pools):
        yield {"initial": size}, f"now starts with {size:,}, since nothing else would add nodes."
    if kind != "ray" and pool.max is not None and pool.max < largest:
        yield {"max": largest}, f"had its max raised from {pool.max:,} to {largest:,}, a size that it is set to have."


def _autoscaled_on_vertex(pool: Pool, largest: int) -> Iterator[_Change]:
    if pool.initial is not None:
        yield {"initial": None}, f"now starts at its min of {pool.min:,}, as an autoscaled pool does on Vertex AI."
    if pool.max is None:
        most = max(largest, pool.min + 1, _USUAL_MAX)
        yield {"max": most}, f"was given a max of {most:,}, which Vertex AI needs."
    elif pool.max == pool.min:
        words = f"had its max raised from {pool.max:,} to {pool.max + 1:,}: Vertex AI wants it above the min."
        yield {"max": pool.max + 1}, words


def _scaled_by_hand(target: Scenario, pool: Pool) -> Iterator[_Change]:
    size = max(pool.initial_nodes, 0 if is_merged_with_head(target, pool) else 1)
    if (pool.min, pool.max, pool.initial_nodes) != (0, None, size):
        words = f"now starts with {size:,} and has no min or max, as a pool that is scaled by hand on Vertex AI."
        yield {"initial": size, "min": None, "max": None}, words


def _timeout(before: Scenario, target: Scenario, pool: Pool) -> Iterator[_Change]:
    if target.autoscaler.kind == "vertex" and pool.idle_timeout not in (None, IDLE_TIMEOUT):
        yield {"idle_timeout": None}, "lost its own idle timeout, which cannot be set on Vertex AI."


def _works(scenario: Scenario, slider: Slider) -> bool:
    try:
        for stop in (slider.values[0], slider.values[-1]):
            with_settings(scenario, {slider.path: stop})
    except ScenarioError:
        return False
    return True
