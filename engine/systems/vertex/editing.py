"""Switching a scenario to or from Ray on Vertex AI, and its forms, with the node ceiling that VPC peering brings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...machines.catalogue import InstanceType, accelerator_prices, catalogue
from ...notation.durations import format_duration
from ...notation.limits import MAX_NODES
from ...notation.phrases import counted, verb
from ...scenario.checks.largest_size import placed_by_hand
from ...scenario.editing.system_part import USUAL_MAX, Change, Editing, max_raised_to
from ...scenario.forms.blocks import Advice, Block, Calculator, Group, Input, Row, Text
from ...scenario.forms.form import Form, sets_fields
from ...scenario.forms.pool_inputs import machine_options, size_inputs
from ...scenario.forms.system_part import Coverage, Forms
from ...scenario.model.actions import Scale
from ...scenario.model.cluster import Pool
from ...scenario.model.pool_machines import as_served
from ...scenario.model.scenario import Scenario
from ..ray.editing import whole_resources
from ..ray.settings import RayPoolSettings, RaySettings
from .node_ceiling import ceiling, smallest_start
from .pools import IDLE_TIMEOUT, UPSCALING_SPEED, is_merged_with_head, nodes_at_creation, takes_accelerators
from .settings import VertexPoolSettings, VertexSettings

_ACCELERATOR = ("accelerator_type", "accelerator_count")


class VertexEditing(Editing):
    cloud = "gcp"
    variants = {
        "mode": {
            "auto": "Automatic, between each pool's min and max",
            "manual": "Manual, by actions on the Workload page",
        }
    }
    mode_setting = "mode"
    instance_type_settings = {"head_machine_type": "the head node"}
    nouns = {"pools.accelerator_count": "number of accelerators", "autoscaler.mode": "scaling mode"}

    def new_pool(self, scenario: Scenario) -> dict[str, Any]:
        """A new machine type: Vertex AI merges a pool that is like the head, and resizes nothing if two are alike."""
        head = VertexSettings.of(scenario.autoscaler).head_machine_type
        taken = {head, *(each.machine_type for each in scenario.pools)}
        free = (name for name in machine_options(scenario) if name not in taken)
        return super().new_pool(scenario) | {"resources": None, "machine_type": next(free, "n1-standard-4")}

    def settings_unfit_for(self, instance: InstanceType | None) -> tuple[str, ...]:
        return () if instance and takes_accelerators(instance) else _ACCELERATOR

    def why_machine_type_is_not_enough(self, pool: Pool) -> str:
        return "only Vertex AI attaches accelerators" if VertexPoolSettings.of(pool).accelerator_count else ""

    def adapt_autoscaler(self, scenario: Scenario) -> Iterator[Change]:
        settings = RaySettings.of(scenario.autoscaler)
        if settings.upscaling_speed not in (None, UPSCALING_SPEED):
            cleared = f"The upscaling speed of {settings.upscaling_speed:g} was cleared"
            yield {"upscaling_speed": None}, f"{cleared}, because Vertex AI fixes it at {UPSCALING_SPEED:g}."
        if settings.idle_timeout != IDLE_TIMEOUT:
            cleared = f"The idle timeout of {format_duration(settings.idle_timeout)} was cleared"
            yield {"idle_timeout": None}, f"{cleared}, because Vertex AI fixes it at {format_duration(IDLE_TIMEOUT)}."

    def adapt_pool(self, scenario: Scenario, pool: Pool, *, is_new: bool) -> Iterator[Change]:
        if _is_manual(scenario):
            yield from _manual_size(scenario, pool, is_new=is_new)
        else:
            yield from whole_resources(pool)
            yield from list(max_raised_to(pool, pool.initial_nodes)) or _automatic_size(scenario, pool)
        if (timeout := RayPoolSettings.of(pool).idle_timeout) is not None and timeout != IDLE_TIMEOUT:
            sentence = f"lost its own idle timeout of {format_duration(timeout)}, which cannot be set on Vertex AI."
            yield {"idle_timeout": None}, sentence


def _is_manual(scenario: Scenario) -> bool:
    return VertexSettings.of(scenario.autoscaler).mode == "manual"


def _automatic_size(scenario: Scenario, pool: Pool) -> Iterator[Change]:
    if pool.initial_nodes < pool.min:
        yield {"initial": None}, f"now starts at its min of {pool.min:,}, because Vertex AI accepts no fewer nodes."
    if pool.max is None:
        most = max(placed_by_hand(scenario, pool), pool.min + 1, USUAL_MAX)
        yield {"max": most}, f"was given a max of {most:,}, because Vertex AI needs one."
    elif pool.max == pool.min:
        raised = f"had its max raised from {pool.max:,} to {pool.max + 1:,}"
        yield {"max": pool.max + 1}, f"{raised}, because Vertex AI needs it above the min."


def _manual_size(scenario: Scenario, pool: Pool, *, is_new: bool) -> Iterator[Change]:
    size = max(pool.initial_nodes, 0 if is_merged_with_head(scenario, pool) else 1)
    is_refused = size != pool.initial_nodes or (pool.max is not None and pool.max < size)
    if is_refused or (is_new and (pool.min, pool.max) != (0, None)):
        sentence = f"now starts with {counted(size, 'node')} and has no min or max, because it is scaled by hand."
        yield {"initial": size, "min": None, "max": None}, sentence


class VertexForms(Forms):
    price_source = "Compute Engine's"

    def autoscaler_coverage(self, scenario: Scenario) -> Coverage:
        return Coverage("automatic and manual scaling, the service's refusals and the node ceiling under VPC peering")

    def autoscaler_form(self, form: Form) -> list[Block]:
        scenario, assumed = form.scenario, "The prices here are Compute Engine's. Vertex AI has its own."
        if not _is_manual(scenario):
            assumed = f"The upscaling speed and idle timeout cannot be set, and are assumed to be 1 and 5m. {assumed}"
        options = {"": "Not priced", **machine_options(scenario)}
        return [
            Row([form.input("head_machine_type", kind="choice", options=options)]),
            Text(assumed),
            Row([form.input("vpc_peering")]),
            *([Group(_ceiling(scenario), has_border=True)] if form.section.vpc_peering else []),
            *super().autoscaler_form(form),
        ]

    def pool_form(self, form: Form) -> list[Block]:
        first: list[Block] = [Row(_accelerator_inputs(form), (4.1, 1))]
        if is_merged_with_head(form.scenario, form.section):
            effect = "It may shrink to 0 nodes." if _is_manual(form.scenario) else "Its min and max count the head."
            first.append(Text(f"This pool has the head's machine type, so Vertex AI merges the two. {effect}"))
        return [Group(first), *super().pool_form(form)]

    def pool_sizes(self, form: Form) -> list[Input]:
        inputs = size_inputs(form, used=("min", "max"))
        if not _is_manual(form.scenario):
            inputs[1] = replace(
                inputs[1], help="The max_replica_count. It must be above the min.", placeholder="needed"
            )
        return inputs


def _accelerator_inputs(form: Form) -> list[Input]:
    """There are none for a machine that takes no accelerators or has its own, unless the pool names some anyway."""
    pool = form.section
    options = {"": "None"} | {name: f"{name} · ${price:,.2f}/h each" for name, price in accelerator_prices().items()}
    picker = form.input("accelerator_type", kind="choice", options=options, apply=sets_fields(_with_accelerator))
    count = form.input("accelerator_count")
    if pool.accelerator_type or pool.accelerator_count:
        return [picker, count]
    instance = catalogue(form.scenario).get(pool.machine_type or "")
    return [picker] if instance and takes_accelerators(instance) else []


def _with_accelerator(scenario: Scenario, pool: VertexPoolSettings, name: str) -> dict[str, Any]:
    chosen = {"accelerator_type": name, "accelerator_count": pool.accelerator_count or 1}
    return chosen if name else dict.fromkeys(chosen)


def _ceiling(scenario: Scenario) -> list[Block]:
    created = nodes_at_creation(scenario)
    most = ceiling(created)
    reach = f"can grow to {most:,}" if most > created else "cannot grow"
    fact = f"is created with {counted(created, 'node')}, counting the head, so it {reach}."
    if _is_manual(scenario):
        text = f"**Node ceiling: {most:,}.** This cluster {fact}"
    else:
        text = (
            "**No ceiling is applied,** because Google documents it for manual scaling only. In case it binds "
            f"autoscaling too: this cluster {fact}"
        )
    explanation = "This starts as the largest size that the scenario asks for. Changing it changes no setting."
    start = max(min(_largest_size_asked_for(scenario), MAX_NODES), created)
    calculator = Calculator("Size that you want, counting the head", explanation, start, MAX_NODES, _how_to_reach)
    return [Text(text, is_caption=False), calculator]


def _how_to_reach(scenario: Scenario, wanted: int) -> Advice:
    created, least = nodes_at_creation(scenario), smallest_start(wanted)
    if wanted <= ceiling(created):
        return Advice(f"{counted(wanted, 'node')} {verb(wanted, 'is', 'are')} within the ceiling.")
    text = (
        f"To reach {wanted:,}, create it with **{least:,} nodes** or more: {counted(least - 1, 'worker')} and the "
        f"head. The ceiling is then {ceiling(least):,}."
    )
    if not scenario.pools or not _is_manual(scenario):
        return Advice(text)
    index, pool = max(enumerate(scenario.pools), key=lambda each: each[1].initial_nodes)
    button = f"Add {counted(least - created, 'node')} to pool {pool.name} at the start"
    return Advice(text, button, {("pools", index, "initial"): pool.initial_nodes + least - created})


def _largest_size_asked_for(scenario: Scenario) -> int:
    """The cluster's largest size if every resize were granted, counting the head."""
    pools = [as_served(scenario, pool) for pool in scenario.pools]
    if not _is_manual(scenario):
        return 1 + sum(pool.max or 0 for pool in pools)
    sizes = {pool.name: pool.initial_nodes for pool in pools}
    totals = {-1.0: sum(sizes.values())}
    for action in sorted(scenario.actions, key=lambda action: action.at):
        if isinstance(action, Scale):
            sizes[action.pool] = action.to
            totals[action.at] = sum(sizes.values())
    return 1 + max(totals.values())
