"""The catalogue of machines, and the inputs that a pool's form has under any autoscaler."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from ...machines.catalogue import Catalogue, InstanceType, catalogue
from ...machines.kubelet import pod_slots
from ...machines.shipped import CREDIT, PRICE_DATES
from ...notation.phrases import counted
from ...notation.quantities import describe_resources
from ...registry import Feature
from ..editing.machine_choice import ANY_MACHINE, OWN_RESOURCES, machine_choice, with_machine
from ..editing.system_part import Editing
from ..model.cluster import Pool
from ..model.pool_machines import machines
from ..model.scenario import Scenario
from .blocks import Block, Input, MachineTable, Text
from .form import Form, sets_fields

_SIZES = ("min", "max", "initial")


def catalogue_table(scenario: Scenario, search: str = "") -> list[Block]:
    """The scenario's own types come first. Every word of `search` must be in a type's name, cloud or GPU model."""
    types, words, discount = catalogue(scenario), search.lower().split(), scenario.autoscaler.spot_discount
    rows = [
        {
            "Name": each.name,
            "Cloud": each.cloud,
            "Size": each.resources,
            "GPU model": each.gpu_model,
            "Pods": str(pod_slots(each)),
            "Price": each.price_per_hour,
            "Spot": each.price(spot=True, discount=discount),
        }
        for each in sorted(types.values(), key=lambda each: not types.is_own(each.name))
        if all(word in f"{each.name} {each.cloud} {each.gpu_model.lower()}" for word in words)
    ]
    spot = f"Where a type has no spot price, as on AWS, spot is taken to save {discount:.0%}."
    sources = Text(f"Prices are for an hour. {PRICE_DATES} {spot} {CREDIT}")
    if not rows:
        return [Text("No instance type matches.", is_caption=False), sources]
    return [Text(counted(len(rows), "instance type")), MachineTable(rows, 14), sources]


def machine_options(scenario: Scenario, pool: Pool | None = None) -> Mapping[str, str]:
    """The machine types that the chosen autoscaler can use, each with its size and price."""
    return _options(catalogue(scenario), Editing.of(scenario.node_autoscaler).cloud_of(pool))


@lru_cache(maxsize=4)
def _options(types: Catalogue, cloud: str) -> Mapping[str, str]:
    offered = types.of_cloud(cloud) if cloud else types.values()
    return {each.name: _in_words(each) for each in sorted(offered, key=lambda each: not types.is_own(each.name))}


def _in_words(instance: InstanceType) -> str:
    model = f" ({instance.gpu_model})" if instance.gpu_model else ""
    price = f"{instance.price_per_hour:,.{3 if instance.price_per_hour < 1 else 2}f}"
    return f"{instance.name} · {describe_resources(instance.resources)}{model} · ${price}/h"


def machine_picker(form: Form) -> Input:
    options = {ANY_MACHINE: "Any that meets the requirements"} if form.scenario.has(Feature.MACHINE_CHOICE) else {}
    options |= {OWN_RESOURCES: "Custom: the resources below", **machine_options(form.scenario, form.section)}
    one = form.choice("machine_type", options, value=machine_choice(form.section), apply=sets_fields(with_machine))
    return replace(one, help=f"{one.help} Type to search. {PRICE_DATES}")


def size_inputs(form: Form, used: tuple[str, ...] = _SIZES) -> list[Input]:
    """The node counts that the autoscaler goes by, and any other that is set, since that still binds."""
    inputs = {name: form.input(name) for name in _SIZES}
    if not form.scenario.has(Feature.AUTOMATIC_SCALING):
        used = ("initial",)
    if used == ("initial",) or form.section.nodes:
        inputs["initial"] = form.input("initial", placeholder=str(max(form.section.min, len(form.section.nodes))))
    return [
        one for name, one in inputs.items() if name in used or getattr(form.section, name) != form.fields[name].default
    ]


def price_input(form: Form) -> Input:
    if not form.section.machine_type or form.section.price_per_hour:
        return form.input("price_per_hour")
    listed = machines(form.scenario, form.section)[0].price_per_hour
    return form.input("price_per_hour", value="", placeholder=f"{listed:.2f} (list)")


def resource_overrides(form: Form) -> list[Block]:
    if not form.section.machine_type:
        return []
    explanation = Text("An amount that you give here replaces the machine type's, or adds a resource to it.")
    return [*form.amounts("resources", when_empty="the type's"), explanation]
