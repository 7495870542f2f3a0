"""Changing a pool to suit another autoscaler. Each system's own changes come from its `Editing` part."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....machines.catalogue import catalogue
from ....notation.phrases import counted
from ....notation.quantities import describe_resources
from ....registry import Feature, autoscalers
from ...checks.node_rules import blind_to_nodes
from ...model.cluster import Pool
from ...model.pool_machines import machines
from ...model.scenario import Scenario
from ..machine_choice import ANY_MACHINE, as_custom_machine, likeliest_machine, machine_choice
from ..system_part import USUAL_MAX, Change, Editing


class Origin(NamedTuple):
    """The autoscaler for which a pool was written, which decides what its fields mean."""

    kind: str
    mode: str
    machine_kind: str
    """The autoscaler under which its machine was chosen, which may be a later one."""

    @classmethod
    def of(cls, scenario: Scenario) -> "Origin":
        kind, setting = scenario.autoscaler.kind, Editing.of(scenario.node_autoscaler).mode_setting
        return cls(kind, getattr(scenario.autoscaler, setting) if setting else "auto", kind)


def under(scenario: Scenario, kind: str, mode: str = "") -> Scenario:
    """An unvalidated copy with another autoscaler, and nothing else changed."""
    setting = Editing.of(autoscalers()[kind]).mode_setting
    chosen = {"kind": kind} | ({setting: mode} if setting and mode else {})
    return scenario.model_copy(update={"autoscaler": scenario.autoscaler.model_copy(update=chosen)})


def adapted_pool(target: Scenario, pool: Pool, origin: Origin) -> tuple[Pool, list[str]]:
    """The pool as the target's autoscaler needs it, and a sentence for each change."""
    is_new = origin[:2] != Origin.of(target)[:2]
    # Both start from the pool as it was, so that they pick the same machine.
    first, before = [*_machine(target, pool, origin)], under(target, origin.kind)
    if origin.kind != target.autoscaler.kind and machines(before, pool):
        first += Editing.of(before.node_autoscaler).hand_over_pool(before, pool)
    if blind_to_nodes(target):  # Zones that were just handed over would only be taken off again.
        first = [change for change in first if "zones" not in change[0]]
    first += _named_nodes(target, pool)
    pool = _changed(pool, first)
    second = [*Editing.of(target.node_autoscaler).adapt_pool(target, pool, is_new=is_new)]
    size = USUAL_MAX if pool.max is None else min(pool.max, USUAL_MAX)
    if is_new and size and not target.has(Feature.AUTOSCALER) and not any(each.initial_nodes for each in target.pools):
        sentence = f"now starts at a size of {size:,}, because nothing else would add nodes."
        second.insert(0, ({"initial": size}, sentence))
    return _changed(pool, second), [f"Pool {pool.name} {sentence}" for _, sentence in (*first, *second)]


def _changed(pool: Pool, changes: Iterable[Change]) -> Pool:
    for fields, _ in changes:
        pool = Pool.model_validate(pool.model_dump() | dict(fields))
    return pool


def _named_nodes(target: Scenario, pool: Pool) -> Iterator[Change]:
    nodes = counted(len(pool.nodes), "named node")
    if system := blind_to_nodes(target):
        reason = f"because with {system} all nodes of a pool are alike."
        if pool.nodes:
            fields = {"nodes": (), "initial": max(pool.initial_nodes, len(pool.nodes))}
            yield fields, f"has plain nodes in place of its {nodes}, without their labels, taints or cordons, {reason}"
        if pool.zones:
            yield {"zones": ()}, f"lost its zones, {reason}"
    elif pool.initial_nodes < len(pool.nodes):
        yield {"initial": len(pool.nodes)}, f"now starts with its {nodes}."


def _machine(target: Scenario, pool: Pool, origin: Origin) -> Iterator[Change]:
    before = under(target, origin.machine_kind)
    if target.autoscaler.kind == origin.machine_kind or not machines(before, pool):
        return
    old, new = Editing.of(before.node_autoscaler), Editing.of(target.node_autoscaler)
    machine = likeliest_machine(before, pool)
    named = catalogue(before).get(machine.instance_type)
    is_foreign = named is not None and new.cloud not in ("", named.cloud)
    size = f"{describe_resources(machine.nominal)}, at ${machine.price_per_hour:,.2f} an hour"
    if machine_choice(pool) == ANY_MACHINE:
        fields = as_custom_machine(machine) if is_foreign or machine.spot else {"machine_type": machine.instance_type}
        reason = f"only {before.node_autoscaler.title} picks an instance type for each node"
        sentence = f"now has nodes like {machine.instance_type} ({size}), because {reason}."
        yield {**fields, "spot": machine.spot}, sentence
        return
    reason = old.why_machine_type_is_not_enough(pool) or new.why_machine_type_is_not_enough(pool)
    if is_foreign:
        reason = f"{machine.instance_type} is another cloud's"
    if reason:
        yield as_custom_machine(machine), f"now has a custom machine ({size}), because {reason}."
