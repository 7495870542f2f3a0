"""The catalogue of machines, and the inputs that a pool's form has under any autoscaler."""

from dataclasses import replace

from ...machines.catalogue import InstanceType, catalogue
from ...notation.quantities import describe_resources
from ...registry import Feature
from ..editing.machine_choice import ANY_MACHINE, OWN_RESOURCES, machine_choice, with_machine
from ..editing.system_part import Editing
from ..model.pool_machines import machines
from ..model.scenario import Scenario
from .blocks import Block, Input, MachineTable, Text
from .form import Form, sets_fields

_PRICE_SOURCES = "Built-in prices are for an hour on demand: AWS's in us-east-1, and Compute Engine's in us-central1."
_SIZES = ("min", "max", "initial")


def catalogue_table(scenario: Scenario) -> list[Block]:
    """The scenario's own types come first."""
    rows = [
        {
            "Name": each.name,
            "Cloud": each.cloud,
            "Size": each.resources,
            "GPU model": each.gpu_model,
            "Price": each.price_per_hour,
        }
        for each in sorted(catalogue(scenario).values(), key=lambda each: each not in scenario.instance_types)
    ]
    return [Text(_PRICE_SOURCES), MachineTable(rows, 16)]


def machine_options(scenario: Scenario) -> dict[str, str]:
    """The machine types that the chosen autoscaler can use, each with its size and price."""
    cloud = Editing.of(scenario.node_autoscaler).cloud
    return {name: _in_words(each) for name, each in catalogue(scenario).items() if cloud in ("", each.cloud)}


def _in_words(instance: InstanceType) -> str:
    model = f" ({instance.gpu_model})" if instance.gpu_model else ""
    return f"{instance.name} · {describe_resources(instance.resources)}{model} · ${instance.price_per_hour:,.2f}/h"


def machine_picker(form: Form) -> Input:
    options = {ANY_MACHINE: "Any that meets the requirements"} if form.scenario.has(Feature.MACHINE_CHOICE) else {}
    options |= {OWN_RESOURCES: "Custom: the resources below", **machine_options(form.scenario)}
    one = form.choice("machine_type", options, value=machine_choice(form.section), apply=sets_fields(with_machine))
    return replace(one, help=f"{one.help} Type to search. {_PRICE_SOURCES}")


def size_inputs(form: Form, used: tuple[str, ...] = _SIZES) -> list[Input]:
    """The node counts that the autoscaler goes by, and any other that is set, since that still binds."""
    inputs = {name: form.input(name) for name in _SIZES}
    if not form.scenario.has(Feature.AUTOMATIC_SCALING):
        used, inputs["initial"] = ("initial",), form.input("initial", placeholder=str(form.section.min))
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
