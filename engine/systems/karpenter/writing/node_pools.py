"""Karpenter's NodePools, and the Provisioners of an old file."""

import math
from collections.abc import Iterator, Sequence

from ....formats import Data, Value
from ....formats.resource_names import KUBERNETES_NAMES, counted_entries
from ....formats.writing import DataFormat, Draft, changed_keys, put, quantity, renames
from ....formats.writing.draft import Equivalents
from ....formats.writing.spelling import cheapest_type, taint_parts, taint_text
from ....machines import aws
from ....machines.catalogue import catalogue
from ....notation.durations import format_duration
from ....notation.errors import refuse
from ....notation.fields import Section
from ....notation.phrases import some_of
from ....scenario.model.cluster import Pool
from ....scenario.model.pods import ZONE
from ....scenario.model.scenario import Scenario
from ..labels import with_zones
from ..machines import type_keys
from ..reading import node_pools
from ..reading.controller import DURATIONS, POLICIES, SPOT_TO_SPOT
from ..reading.node_pools import OLD_POLICY, Version, node_path, taint_of, version_of
from ..reading.requirements import AUTO_MODE_PREFIX, AWS_PREFIX, requirement_of
from ..settings import Budget, KarpenterSettings, Requirement
from .validation import NodePool, as_accepted, objections


def _blank(scenario: Scenario) -> list[Data]:
    if not (pools := [pool for pool in scenario.pools if NodePool.of(pool).managed]):
        raise refuse("pools", "There is no pool to write as a NodePool. Add one.")
    return [_blank_pool(pool.name) for pool in pools]


def _blank_pool(name: str) -> Data:
    node_class = {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}
    spec = {
        "template": {"spec": {"nodeClassRef": node_class, "requirements": [], "expireAfter": "720h"}},
        "disruption": {"consolidationPolicy": "WhenEmptyOrUnderutilized", "consolidateAfter": "0s"},
    }
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": name}, "spec": spec}


def _tune(draft: Draft) -> None:
    """NodePools are separate objects, often in several files, so an original neither gains nor loses any."""
    unmanaged = [pool.name for pool in draft.pools if not NodePool.of(pool).managed]
    draft.note("No NodePool owns the nodes of these pools, so they are not written", unmanaged)
    draft.restate(pool for pool in draft.pools if pool.name not in unmanaged)
    now, wanted = draft.read(), [pool.name for pool in draft.pools]
    renamed = renames(list(now.pools), wanted)
    for old, new in renamed.items():
        put(now.place_of(old).value, ["metadata", "name"], new)
    draft.note("A new name makes a new NodePool. After applying the file, delete the old ones", renamed)
    draft.note_kubernetes_names(wanted if draft.is_new else renamed.values())
    now = draft.read()
    if now.pools.keys().isdisjoint(wanted):
        remedy = "Give the file that was imported, or none."
        raise draft.objects[0].refuse(f"The scenario has none of this file's pools ({some_of(now.pools)}). {remedy}")
    sentence = "This file lacks some pools, and they were not added. Export these into their own files, or a new one"
    draft.note(sentence, (name for name in wanted if name not in now.pools))
    others = (name for name in now.pools if name not in wanted)
    draft.note("The scenario does not have these NodePools, so they stay as they are", others)
    before = {name: NodePool.of(pool) for name, pool in now.pools.items()}
    present = [_with_requirements(draft, _with_zones(NodePool.of(pool))) for pool in draft.pools if pool.name in before]
    pools = [as_accepted(draft, pool, before[pool.name], now.place_of(pool.name)) for pool in present]
    draft.restate(pools)
    for pool in pools:
        _tune_pool(now.place_of(pool.name), before[pool.name], pool, draft.tuned(before[pool.name], pool))
    balanced = (p.name for p in pools if p.consolidation_policy == "Balanced" != before[p.name].consolidation_policy)
    draft.note("The consolidation policy Balanced needs Karpenter 1.14 or later", balanced)
    draft.note("Set these in the Helm values of Karpenter's controller", _helm_values(draft.wanted))
    if draft.is_new:
        static = (pool.name for pool in pools if pool.min and pool.min == pool.max)
        draft.note("A NodePool of fixed size needs Karpenter's StaticCapacity feature gate", static)
        draft.notes.append("Each NodePool refers to an EC2NodeClass called default. Put in the name of your own.")


def _helm_values(scenario: Scenario) -> Iterator[str]:
    """The controller's settings that differ from its defaults."""
    names = {**DURATIONS, **POLICIES, f"featureGates.{SPOT_TO_SPOT}": "spot_to_spot"}
    for name, field in names.items():
        if (value := getattr(scenario.autoscaler, field)) != KarpenterSettings.model_fields[field].default:
            yield f"settings.{name}={f'{value:g}s' if name in DURATIONS else 'true' if value is True else value}"


def _with_zones(pool: NodePool) -> NodePool:
    """A NodePool gives its zones as a requirement."""
    if not pool.zones:
        return pool
    zones = Requirement(key=ZONE, values=with_zones(pool, ()).zones)
    others = (test for test in pool.requirements if test.key != ZONE)
    return pool.model_copy(update={"requirements": (*others, zones), "zones": ()})


def _with_requirements(draft: Draft, pool: NodePool) -> NodePool:
    """A NodePool has requirements in place of a machine."""
    if not (pool.machine_type or pool.resources):
        return pool
    named = catalogue(draft.wanted).get(pool.machine_type or "")
    size = (named.resources if named else {}) | pool.resources
    chosen = named if named and named.cloud != "gcp" else cheapest_type(draft.wanted, "aws", size)
    tests = [test for test in pool.requirements if test.key not in type_keys(pool)]
    tests += [Requirement(key=aws.INSTANCE_TYPE, values=(chosen.name,))] if chosen else []
    tests.append(Requirement(key=aws.CAPACITY_TYPE, values=("spot" if pool.spot else "on-demand",)))
    choice = f"asks for {chosen.name}" if chosen else "may buy any type, since none in the catalogue is as large"
    if named and chosen is not named:
        draft.notes.append(f"AWS has no {named.name}, so {pool.name} {choice}.")
    elif pool.resources:
        draft.notes.append(f"A NodePool cannot give the resources of its nodes, so {pool.name} {choice}.")
    return pool.model_copy(update={"requirements": tuple(tests), "machine_type": None, "resources": {}, "spot": False})


def _tune_pool(document: Value, before: NodePool, pool: NodePool, tuned: Data) -> None:
    version, data = version_of(document), document.value
    node, metadata = node_path(version, "spec"), node_path(version, "metadata")
    if tuned.keys() & {"min", "max"} and pool.min == pool.max:
        put(data, ["spec", "replicas"], pool.min)
    if "weight" in tuned:
        put(data, ["spec", "weight"], pool.weight)
    limits = ("spec", "limits", "resources") if version == "v1alpha5" else ("spec", "limits")
    own = counted_entries(document.at(*limits), KUBERNETES_NAMES)
    for name, amount in changed_keys(before.limits, pool.limits).items():
        key, old = own.get(name, (KUBERNETES_NAMES.get(name, name), None))
        put(data, [*limits, key], None if amount is None else quantity(amount, name, old))
    for key, value in changed_keys(before.labels, pool.labels).items():
        put(data, [*metadata, "labels", key], value)
    if "do_not_disrupt" in tuned:
        key = node_pools.DO_NOT_CONSOLIDATE if version == "v1alpha5" else node_pools.DO_NOT_DISRUPT
        put(data, [*metadata, "annotations", key], "true" if pool.do_not_disrupt else None)
    for field, key in (("taints", "taints"), ("startup_taints", "startupTaints")):
        if field in tuned:
            put(data, [*node, key], _taints(document.at(*node)[key], getattr(before, field), tuned[field]) or None)
    if "boot_time" in tuned and document["metadata"]["annotations"][node_pools.BOOT_TIME]:
        put(data, ["metadata", "annotations", node_pools.BOOT_TIME], format_duration(pool.boot_time))
    if "requirements" in tuned:
        put(data, [*node, "requirements"], _requirements(document.at(*node), before.requirements, pool.requirements))
    settings = _time_to_live(pool, tuned) if version == "v1alpha5" else _disruption(document, version, pool, tuned)
    for path, value in settings:
        put(data, ["spec", *path], value)


def _taints(entries: Value, before: Sequence[str], taints: Sequence[str]) -> list[Data]:
    wanted = {taint_text(*parts): parts for parts in map(taint_parts, taints)}
    kept = {text: each.value for each in entries if (text := taint_of(each)) in wanted or text not in before}
    added = (parts for text, parts in wanted.items() if text not in kept)
    new = ({"key": key, **({"value": value} if value else {}), "effect": effect} for key, value, effect in added)
    return [*kept.values(), *new]


def _requirements(node: Value, before: Sequence[Requirement], wanted: Sequence[Requirement]) -> list[Data]:
    """What the import left out stays, and so does a minValues that it could not use."""
    added, entries = [test for test in wanted if test not in before], []
    for entry in node["requirements"]:
        read = requirement_of(entry)
        old = next((test for test in before if read and _condition(test) == _condition(read)), None)
        if old is None or old in wanted:
            entries.append(entry.value)
        elif new := next((test for test in added if test.key == old.key), None):
            added.remove(new)
            for key, value in changed_keys(_spelt(old), _spelt(new)).items():
                put(entry.value, [key], _typed_like(entry["values"], value) if key == "values" and value else value)
            entries.append(entry.value)
    is_auto_mode = node["nodeClassRef"]["group"].text() == "eks.amazonaws.com"
    prefix = AUTO_MODE_PREFIX if is_auto_mode else AWS_PREFIX
    return entries + [_spelt(test) | {"key": test.key.replace(AWS_PREFIX, prefix)} for test in added]


def _typed_like(old: Value, values: list[str]) -> list[object]:
    """Values that stay keep the type that YAML gave them."""
    own = {each.text(): each.value for each in old} if isinstance(old.value, list) else {}
    return [own.get(value, value) for value in values]


def _condition(test: Requirement) -> tuple[object, ...]:
    return test.key, test.operator, test.values


def _spelt(test: Requirement) -> Data:
    fields = {"key": test.key, "operator": test.operator, "values": list(test.values), "minValues": test.min_values}
    return {key: value for key, value in fields.items() if value}


def _duration(seconds: float | str | None) -> str | None:
    """Karpenter takes whole hours, minutes and seconds."""
    if seconds is None or isinstance(seconds, str):
        return seconds and "Never"
    minutes, odd_seconds = divmod(math.ceil(seconds), 60)
    counts = zip((*divmod(minutes, 60), odd_seconds), "hms", strict=True)
    return "".join(f"{count}{unit}" for count, unit in counts if count) or "0s"


def _budgets(entries: Value, budgets: Sequence[Budget]) -> list[Data]:
    written = []
    for budget, entry in zip(budgets, [*entries, *[None] * len(budgets)], strict=False):
        fields = {"nodes": budget.nodes, "reasons": list(budget.reasons), "schedule": budget.schedule}
        fields["duration"] = _duration(budget.duration)
        if entry and entry["duration"] and entry["duration"].duration() == budget.duration:
            fields["duration"] = entry["duration"].value
        written.append({key: value for key, value in fields.items() if value})
    return written


def _disruption(document: Value, version: Version, pool: NodePool, tuned: Data) -> Iterator[tuple[list[str], object]]:
    section, node = document["spec"]["disruption"], ["template", "spec"]
    policy, wait = str(pool.consolidation_policy), _duration(pool.consolidate_after)
    if version == "v1beta1" and policy != "WhenEmpty":  # It takes a wait only with WhenEmpty.
        policy, wait = OLD_POLICY, wait if wait == "Never" else None
    if "consolidation_policy" in tuned:
        yield ["disruption", "consolidationPolicy"], policy
    if "budgets" in tuned:
        yield ["disruption", "budgets"], _budgets(section["budgets"], pool.budgets)
    is_needed = tuned.keys() & {"consolidation_policy", "budgets"} and bool(wait) != bool(section["consolidateAfter"])
    if "consolidate_after" in tuned or is_needed:
        yield ["disruption", "consolidateAfter"], wait
    if "expire_after" in tuned:
        yield [*(node if version == "v1" else ["disruption"]), "expireAfter"], _duration(pool.expire_after)
    if "termination_grace_period" in tuned and version == "v1":
        yield [*node, "terminationGracePeriod"], _duration(pool.termination_grace_period)


def _time_to_live(pool: NodePool, tuned: Data) -> Iterator[tuple[list[str], object]]:
    def seconds(wait: float | str) -> int | None:
        return None if isinstance(wait, str) else math.ceil(wait)

    if "expire_after" in tuned:
        yield ["ttlSecondsUntilExpired"], seconds(pool.expire_after)
    if tuned.keys() & {"consolidation_policy", "consolidate_after"}:  # It takes one or the other.
        consolidates = pool.consolidation_policy != "WhenEmpty" and pool.consolidate_after != "never"
        yield ["consolidation", "enabled"], consolidates or None
        yield ["ttlSecondsAfterEmpty"], None if consolidates else seconds(pool.consolidate_after)


class NodePoolFile(DataFormat):
    key, title, file_name, autoscaler = "karpenter", "Karpenter NodePools", "nodepools.yaml", "karpenter"
    reader = node_pools.NODE_POOLS
    blank = staticmethod(_blank)
    tune = staticmethod(_tune)
    objections = staticmethod(objections)


class NodePoolEquivalents(Equivalents):
    def normalised(self, section: Section) -> Data:
        is_pool = isinstance(section, Pool)
        return {"requirements": sorted(NodePool.of(section).requirements, key=repr)} if is_pool else {}
