"""Switching a scenario to or from Karpenter, and the form of a NodePool."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ...machines import aws
from ...machines.catalogue import catalogue
from ...machines.labels import label_values
from ...notation.limits import MAX_NODES
from ...notation.phrases import counted
from ...scenario.editing.drafts import Draft
from ...scenario.editing.edits import Address, entry_at
from ...scenario.editing.labels_in_use import node_labels_named_by_jobs
from ...scenario.editing.machine_choice import ANY_MACHINE, OWN_RESOURCES, likeliest_machine, machine_choice
from ...scenario.editing.system_part import NO_LIMIT, Change, Editing
from ...scenario.forms.blocks import AddButton, Block, Entries, Folded, Group, Heading, Input, MachineTable, Row, Text
from ...scenario.forms.form import Form
from ...scenario.forms.pool_inputs import price_input, resource_overrides, size_inputs
from ...scenario.forms.system_part import Coverage, Forms, JobGroup
from ...scenario.model.cluster import Pool
from ...scenario.model.pods import ZONE
from ...scenario.model.pool_machines import machines
from ...scenario.model.scenario import Scenario
from .labels import OLDER_KEYS, with_zones
from .machines import KarpenterMachines, type_keys
from .settings import NODES, NodeClassSettings, NodePoolSettings

_DO_NOT_DISRUPT = {"false": "No", "true": "Yes, while it runs", "10m": "For its first 10m", "1h": "For its first 1h"}


class KarpenterEditing(Editing):
    cloud = "aws"
    pool_name_label = "karpenter.sh/nodepool"
    requirement_lists = ("requirements",)
    nouns = {
        "pools.consolidation_policy": "consolidation policy",
        "pools.consolidate_after": "wait before consolidation",
        "pools.expire_after": "node lifetime",
        "limits.*": "{} limit",
        "budgets.nodes": "size",
        "requirements.min_values": "minimum number of values",
    }

    def cloud_of(self, pool: Pool | None) -> str:
        return NodeClassSettings.of(pool).cloud if pool else self.cloud

    def value_if_unset(self, scenario: Scenario, fields: tuple[str, ...], entry: str, key: str | None) -> object:
        return NO_LIMIT if fields == ("pools", "limits") else None

    def reads_node_label(self, scenario: Scenario, key: str) -> bool:
        """An older key and its current one stand for each other."""
        return key.startswith("karpenter.sh/") or key in (*OLDER_KEYS, *OLDER_KEYS.values())

    def new_pool(self, scenario: Scenario) -> dict[str, Any]:
        return {"requirements": [{"key": aws.CAPACITY_TYPE, "values": ["on-demand"]}], "limits": {"cpu": 100}}

    def adapt_pool(self, scenario: Scenario, pool: Pool, *, is_new: bool) -> Iterator[Change]:
        if own := [key for key in pool.labels if key.startswith("karpenter.sh/") and key != aws.CAPACITY_TYPE]:
            labels = {key: value for key, value in pool.labels.items() if key not in own}
            yield {"labels": labels}, f"lost the labels that Karpenter sets itself: {', '.join(own)}."
        yield from super().adapt_pool(scenario, pool, is_new=is_new)

    def hand_over_pool(self, scenario: Scenario, pool: Pool) -> Iterator[Change]:
        machine = likeliest_machine(scenario, pool)
        selected = {each.key for each in node_labels_named_by_jobs(scenario)}.difference(pool.labels)
        if ZONE in selected and not pool.zones and NodePoolSettings.of(pool).managed:
            zones = with_zones(pool, scenario.pools).zones
            yield {"zones": zones}, f"was given the zones in which Karpenter launched its nodes: {', '.join(zones)}."
        if labels := {key: value for key, value in machine.labels.items() if key in selected}:
            yield {"labels": pool.labels | labels}, f"was given the labels that jobs select: {', '.join(labels)}."
        limit = KarpenterMachines().nodes_within_limits(scenario, pool, machine)
        if pool.max is None and math.isfinite(limit):
            most = min(max(int(limit), pool.min, pool.initial_nodes), MAX_NODES)
            yield {"max": most}, f"was given a max of {most:,}, to match its limits."


class KarpenterForms(Forms):
    job_traits = {"do_not_disrupt": "do not disrupt"}

    def autoscaler_coverage(self, scenario: Scenario) -> Coverage:
        return Coverage(
            "batching, packing onto instance types and zones, preferences, spread and affinity, DaemonSets, limits, "
            "consolidation with its budgets, expiry and spot",
            "reference cases that were recorded from Karpenter 1.14.1, with a stand-in for AWS",
        )

    def job_rows(self, form: Form, group: JobGroup) -> list[Block]:
        if group != "ending":
            return []
        text = form.input("do_not_disrupt").value
        return [Row([form.choice("do_not_disrupt", _DO_NOT_DISRUPT, value=str(text).lower(), open_ended=True)])]

    def pool_form(self, form: Form) -> list[Block]:
        pool, choice = form.section, machine_choice(form.section)
        if not pool.managed:
            return _unmanaged_pool_form(form)
        first = ("weight", "boot_time", "consolidation_policy", "consolidate_after", "taints")
        sizes, price = size_inputs(form), price_input(form)
        form.skip("resources", "requirements")
        machine: list[Block] = [Row([*sizes, price], 4)]
        more: list[Block] = []
        if choice == ANY_MACHINE:  # A price or spot is then shown only so that it can be taken off.
            machine, more = _requirements(form), [Row([*sizes, price] if pool.price_per_hour else sizes, 4)]
            if not pool.spot:
                form.skip("spot")
        return [
            Row([form.input(name) for name in first], (2, 2.1, 5.2, 3.3, 4)),
            Group([*machine, *(form.amounts("resources") if choice == OWN_RESOURCES else _instance_types(form))]),
            *form.amounts("limits", when_empty=NO_LIMIT, also={NODES: "The most nodes that the pool may have."}),
            *_budgets(form),
            Folded([*more, *form.rows([*form.usual, *form.rare], 4), *resource_overrides(form)]),
        ]


def _unmanaged_pool_form(form: Form) -> list[Block]:
    """None of a NodePool's settings applies."""
    head = Row([form.input("managed"), form.input("boot_time"), form.input("taints")], 4)
    form.skip(*NodePoolSettings.model_fields, *NodeClassSettings.model_fields)
    machine = Row([*size_inputs(form), price_input(form)], 4)
    return [head, machine, *form.amounts("resources"), Folded(form.rows([*form.usual, *form.rare], 4))]


def _requirements(form: Form) -> list[Block]:
    address = (*form.address, "requirements")
    lines = [
        _requirement_inputs(form.inner("requirements", index, subject=f"requirement {index + 1} of {form.subject}"))
        for index in range(len(form.section.requirements))
    ]
    add = AddButton(
        "Add a requirement",
        address,
        lambda now, at, key: requirement_on(now, entry_at(now, at[:2]), key),
        _labels(form.section),
    )
    return [form.heading("requirements"), Entries(address, lines, (7.5, 3.2, 6, 2.4)), add]


def _requirement_inputs(form: Form) -> list[Input]:
    pool = entry_at(form.scenario, form.address[:2])
    values = _label_values(form.scenario, pool, form.section.key)
    return [
        form.choice("key", _labels(pool), open_ended=True, apply=_with_label),
        form.input("operator"),
        form.choice("values", values, open_ended=True, kind="choices", placeholder="Pick or type"),
        form.input("min_values"),
    ]


def _labels(pool: Pool) -> list[str]:
    return sorted(type_keys(pool), key=lambda key: (key != aws.CAPACITY_TYPE, key))


def _label_values(scenario: Scenario, pool: Pool, key: str) -> list[str]:
    """The values that a requirement on this label could name, with numbers in order of size."""
    if key == aws.CAPACITY_TYPE:
        return ["on-demand", "spot"]
    return list(label_values(catalogue(scenario), NodeClassSettings.of(pool).cloud, key))


def _with_label(draft: Draft, address: Address, key: str) -> Draft:
    pool, index = entry_at(draft.scenario, address[:2]), int(address[3])
    others = pool.model_copy(update={"requirements": pool.requirements[:index] + pool.requirements[index + 1 :]})
    fields = {**requirement_on(draft.scenario, others, key), "min_values": None}
    return draft.changed({(*address[:-1], name): value for name, value in fields.items()})


def requirement_on(scenario: Scenario, pool: Pool, key: str) -> Mapping[str, Any]:
    """A requirement that one of the pool's machines meets, so that the pool is left with something to buy."""
    for machine in (likeliest_machine(scenario, pool), *machines(scenario, pool)):
        if value := machine.labels.get(key):
            return {"key": key, "operator": "In", "values": [value]}
    return {"key": key, "operator": "DoesNotExist" if key in type_keys(pool) else "Exists", "values": []}


def _instance_types(form: Form) -> list[Block]:
    rows: dict[str, dict[str, Any]] = {}
    for machine in machines(form.scenario, form.section):
        name = machine.instance_type or "custom"
        row = rows.setdefault(name, {"Instance type": name, "Size": machine.resources, "On demand": None, "Spot": None})
        row["Spot" if machine.spot else "On demand"] = machine.price_per_hour
    explanation = (
        "The cheapest comes first, and prices are for an hour. The sizes are what is left for pods after the system "
        "reserve and DaemonSets. Add your own types on the Instance types tab."
    )
    return [Heading(f"May buy {counted(len(rows), 'instance type')}", explanation), MachineTable([*rows.values()], 4)]


def _budgets(form: Form) -> list[Block]:
    address, count = (*form.address, "budgets"), len(form.section.budgets)
    forms = [form.inner("budgets", index, subject=f"budget {index + 1} of {form.subject}") for index in range(count)]
    return [
        form.heading("budgets"),
        Entries(address, [[each.input(name) for name in each.fields] for each in forms], (2.4, 8, 4.5, 3)),
        *([] if forms else [Text("Without a budget, consolidation may take all of the pool's nodes at once.")]),
        AddButton("Add a budget", address, lambda *_: {}),
    ]
