"""Picking a pool's machine and its accelerators from the catalogue."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from engine.machines.catalogue import InstanceType, accelerator_prices, catalogue
from engine.notation.quantities import describe_resources
from engine.scenario.editing.drafts import Draft
from engine.scenario.editing.edits import Address, entry_at
from engine.scenario.editing.machine_choice import (
    ANY_MACHINE,
    CLOUD_OF,
    OWN_RESOURCES,
    machine_choice,
    takes_accelerators,
    with_accelerator,
    with_machine,
)
from engine.scenario.model.cluster import Pool
from engine.scenario.model.scenario import Scenario

from ..state import current_scenario
from .forms import Form
from .inputs import Input


def machine_options(scenario: Scenario) -> dict[str, str]:
    """The types that the chosen autoscaler can use, each with its size and price."""
    cloud = CLOUD_OF.get(scenario.autoscaler.kind)
    return {name: _in_words(each) for name, each in catalogue(scenario).items() if cloud in (None, each.cloud)}


def _in_words(instance: InstanceType) -> str:
    model = f" ({instance.gpu_model})" if instance.gpu_model else ""
    return f"{instance.name} · {describe_resources(instance.resources)}{model} · ${instance.price_per_hour:,.2f}/h"


def machine_picker(form: Form, pool: Pool) -> Input:
    scenario = current_scenario()
    kind = scenario.autoscaler.kind
    options = {ANY_MACHINE: "Any that meets the requirements"} if kind == "karpenter" else {}
    options |= {OWN_RESOURCES: "Custom: the resources below", **machine_options(scenario)}
    one = form.input("machine_type")
    return replace(
        one,
        kind="choice",
        value=machine_choice(pool),
        options=options,
        help=f"{one.help} Type to search. Prices are on demand: AWS's in us-east-1, Compute Engine's in us-central1.",
        apply=_setting(with_machine),
    )


def accelerator_inputs(form: Form, pool: Pool) -> list[Input]:
    """None for a machine that takes no accelerators or has its own, unless the pool names some all the same."""
    scenario = current_scenario()
    instance = catalogue(scenario).get(pool.machine_type or "")
    is_named = bool(pool.accelerator_type or pool.accelerator_count)
    if scenario.autoscaler.kind != "vertex" or not (is_named or (instance and takes_accelerators(instance))):
        return []
    options = {name: f"{name} · ${price:,.2f}/h each" for name, price in accelerator_prices().items()}
    picker = replace(
        form.input("accelerator_type"),
        kind="choice",
        options={"": "None", **options},
        apply=_setting(lambda _, now, name: with_accelerator(now, name)),
    )
    return [picker, form.input("accelerator_count")] if is_named else [picker]


def _setting(fields: Callable[[Scenario, Pool, str], Mapping[str, Any]]) -> Callable[[Draft, Address, str], Draft]:
    def apply(draft: Draft, address: Address, choice: str) -> Draft:
        values = fields(draft.scenario, entry_at(draft.scenario, address[:-1]), choice)
        return draft.changed({(*address[:-1], name): value for name, value in values.items()})

    return apply
