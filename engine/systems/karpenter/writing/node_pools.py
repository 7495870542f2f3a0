"""Karpenter's NodePools, and the Provisioners of an old file."""

import math
from collections.abc import Iterator, Sequence

from ....formats.found import Data
from ....formats.resource_names import KUBERNETES_NAMES, counted_entries
from ....formats.values import Value
from ....formats.writing.draft import Draft, Writer, changed_keys, renames
from ....formats.writing.edited_data import put
from ....formats.writing.spelling import cheapest_type, quantity
from ....machines import aws
from ....machines.catalogue import catalogue
from ....notation.errors import refuse
from ....notation.phrases import some_of
from ....scenario.model.cluster import Pool
from ....scenario.model.scenario import Scenario
from ..reading.node_pools import (
    DO_NOT_CONSOLIDATE,
    DO_NOT_DISRUPT,
    NODE_POOLS,
    OLD_POLICY,
    Version,
    node_path,
    part_at,
    taint_of,
    taint_parts,
    taint_text,
    version_of,
)
from ..reading.requirements import AUTO_MODE_PREFIX, AWS_PREFIX, requirement_of
from ..settings import Budget, Requirement
from .validation import as_accepted, objections


def _blank(scenario: Scenario) -> list[Data]:
    if not scenario.pools:
        raise refuse("pools", "There is no pool to write as a NodePool. Add one.")
    return [_blank_pool(pool.name) for pool in scenario.pools]


def _blank_pool(name: str) -> Data:
    node_class = {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}
    spec = {
        "template": {"spec": {"nodeClassRef": node_class, "requirements": [], "expireAfter": "720h"}},
        "disruption": {"consolidationPolicy": "WhenEmptyOrUnderutilized", "consolidateAfter": "0s"},
    }
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": name}, "spec": spec}


def _tune(draft: Draft) -> None:
    """NodePools are objects apart, often in several files, so an original neither gains nor loses any."""
    now, wanted = draft.read(), [pool.name for pool in draft.pools]
    renamed = renames(list(now.pools), wanted)
    for old, new in renamed.items():
        put(now.place_of(old).value, ["metadata", "name"], new)
    draft.note("A new name makes a new NodePool. After applying the file, delete the old ones", renamed)
    draft.note_kubernetes_names(wanted if draft.is_new else renamed.values())
    now = draft.read()
    if now.pools.keys().isdisjoint(wanted):
        message = (
            f"The scenario has none of its pools ({some_of(now.pools)}). Give the file that was imported, or none."
        )
        raise draft.objects[0].refuse(message)
    sentence = "These pools are not in this file, and were not added. Export them into their own files, or with none"
    draft.note(sentence, (name for name in wanted if name not in now.pools))
    draft.note(
        "These are not in the scenario, and were left as they are", (name for name in now.pools if name not in wanted)
    )
    present = [_with_requirements(draft, pool) for pool in draft.pools if pool.name in now.pools]
    draft.restate([as_accepted(draft, pool, now.pools[pool.name], now.place_of(pool.name)) for pool in present])
    for pool in draft.pools:
        _tune_pool(now.place_of(pool.name), now.pools[pool.name], pool, draft.tuned(now.pools[pool.name], pool))
    balanced = (pool for pool in draft.pools if pool.consolidation_policy == "Balanced")
    draft.note(
        "The policy Balanced needs Karpenter 1.14 or later",
        (pool.name for pool in balanced if now.pools[pool.name].consolidation_policy != "Balanced"),
    )
    if draft.is_new:
        draft.note(
            "A NodePool of fixed size needs Karpenter's StaticCapacity gate",
            (p.name for p in draft.pools if p.min and p.min == p.max),
        )
        draft.notes.append("Each NodePool names the EC2NodeClass default. Put in your own.")


def _with_requirements(draft: Draft, pool: Pool) -> Pool:
    """A NodePool has requirements in place of a machine."""
    fields: Data = {}
    if pool.machine_type or pool.resources:
        named = catalogue(draft.wanted).get(pool.machine_type or "")
        size = (named.resources if named else {}) | pool.resources
        chosen = named if named and named.cloud != "gcp" else cheapest_type(draft.wanted, "aws", size)
        name = chosen.name if chosen else None
        tests = [test for test in pool.requirements if test.key not in aws.MODELLED_LABELS]
        tests += [Requirement(key=aws.INSTANCE_TYPE, values=(name,))] if name else []
        tests.append(Requirement(key=aws.CAPACITY_TYPE, values=("spot" if pool.spot else "on-demand",)))
        fields = {"requirements": tuple(tests), "machine_type": None, "resources": {}, "spot": False}
        choice = f"asks for {name}" if name else "may buy any type, since none in the catalogue is as large"
        if named and chosen is not named:
            draft.notes.append(f"AWS has no {named.name}, so {pool.name} {choice}.")
        elif pool.resources:
            draft.notes.append(f"A NodePool cannot give the resources of its nodes, so {pool.name} {choice}.")
    return pool.model_copy(update=fields)


def _tune_pool(document: Value, before: Pool, pool: Pool, tuned: Data) -> None:
    version, data = version_of(document), document.value
    node, metadata = node_path(version, "spec"), node_path(version, "metadata")
    if tuned.keys() & {"min", "max"} and pool.min == pool.max:
        put(data, ["spec", "replicas"], pool.min)
    if "weight" in tuned:
        put(data, ["spec", "weight"], pool.weight)
    limits = ("spec", "limits", "resources") if version == "v1alpha5" else ("spec", "limits")
    own = counted_entries(part_at(document, limits), KUBERNETES_NAMES)
    for name, amount in changed_keys(before.limits, pool.limits).items():
        key, old = own.get(name, (KUBERNETES_NAMES.get(name, name), None))
        put(data, [*limits, key], None if amount is None else quantity(amount, name, old))
    for key, value in changed_keys(before.labels, pool.labels).items():
        put(data, [*metadata, "labels", key], value)
    if "do_not_disrupt" in tuned:
        key = DO_NOT_CONSOLIDATE if version == "v1alpha5" else DO_NOT_DISRUPT
        put(data, [*metadata, "annotations", key], "true" if pool.do_not_disrupt else None)
    if "taints" in tuned:
        put(data, [*node, "taints"], _taints(part_at(document, node)["taints"], before, pool) or None)
    if "requirements" in tuned:
        put(
            data,
            [*node, "requirements"],
            _requirements(part_at(document, node), before.requirements, pool.requirements),
        )
    settings = _time_to_live(pool, tuned) if version == "v1alpha5" else _disruption(document, version, pool, tuned)
    for path, value in settings:
        put(data, ["spec", *path], value)


def _taints(entries: Value, before: Pool, pool: Pool) -> list[Data]:
    wanted = {taint_text(*parts): parts for parts in map(taint_parts, pool.taints)}
    kept = {text: each.value for each in entries if (text := taint_of(each)) in wanted or text not in before.taints}
    added = (parts for text, parts in wanted.items() if text not in kept)
    return [
        *kept.values(),
        *({"key": key, **({"value": value} if value else {}), "effect": effect} for key, value, effect in added),
    ]


def _requirements(node: Value, before: Sequence[Requirement], wanted: Sequence[Requirement]) -> list[Data]:
    """What the import passed over stays, and so does a minValues that it could not use."""
    added, entries = [test for test in wanted if test not in before], []
    for entry in node["requirements"]:
        read = requirement_of(entry)
        old = next((test for test in before if read and _asks(test) == _asks(read)), None)
        if old is None or old in wanted:
            entries.append(entry.value)
        elif new := next((test for test in added if test.key == old.key), None):
            added.remove(new)
            for key, value in changed_keys(_spelt(old), _spelt(new)).items():
                put(entry.value, [key], _like(entry["values"], value) if key == "values" and value else value)
            entries.append(entry.value)
    is_auto_mode = node["nodeClassRef"]["group"].text() == "eks.amazonaws.com"
    prefix = AUTO_MODE_PREFIX if is_auto_mode else AWS_PREFIX
    return entries + [_spelt(test) | {"key": test.key.replace(AWS_PREFIX, prefix)} for test in added]


def _like(old: Value, values: list[str]) -> list[object]:
    """Values that stay keep the type that YAML gave them."""
    own = {each.text(): each.value for each in old} if isinstance(old.value, list) else {}
    return [own.get(value, value) for value in values]


def _asks(test: Requirement) -> tuple[object, ...]:
    return test.key, test.operator, test.values


def _spelt(test: Requirement) -> Data:
    fields = {"key": test.key, "operator": test.operator, "values": list(test.values), "minValues": test.min_values}
    return {key: value for key, value in fields.items() if value}


def _duration(seconds: float | str | None) -> str | None:
    """Karpenter takes whole hours, minutes and seconds."""
    if seconds is None or isinstance(seconds, str):
        return seconds and "Never"
    minutes, rest = divmod(math.ceil(seconds), 60)
    counts = zip((*divmod(minutes, 60), rest), "hms", strict=True)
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


def _disruption(document: Value, version: Version, pool: Pool, tuned: Data) -> Iterator[tuple[list[str], object]]:
    section, node = document["spec"]["disruption"], ["template", "spec"]
    policy, wait = str(pool.consolidation_policy), _duration(pool.consolidate_after)
    if version == "v1beta1" and policy != "WhenEmpty":  # It takes a wait only with WhenEmpty.
        policy, wait = OLD_POLICY, wait if wait == "Never" else None
    if "consolidation_policy" in tuned:
        yield ["disruption", "consolidationPolicy"], policy
    if "budgets" in tuned:
        yield ["disruption", "budgets"], _budgets(section["budgets"], pool.budgets) or None
    is_needed = tuned.keys() & {"consolidation_policy", "budgets"} and bool(wait) != bool(section["consolidateAfter"])
    if "consolidate_after" in tuned or is_needed:
        yield ["disruption", "consolidateAfter"], wait
    if "expire_after" in tuned:
        yield [*(node if version == "v1" else ["disruption"]), "expireAfter"], _duration(pool.expire_after)
    if "termination_grace_period" in tuned and version == "v1":
        yield [*node, "terminationGracePeriod"], _duration(pool.termination_grace_period)


def _time_to_live(pool: Pool, tuned: Data) -> Iterator[tuple[list[str], object]]:
    def seconds(wait: float | str) -> int | None:
        return None if isinstance(wait, str) else math.ceil(wait)

    if "expire_after" in tuned:
        yield ["ttlSecondsUntilExpired"], seconds(pool.expire_after)
    if tuned.keys() & {"consolidation_policy", "consolidate_after"}:  # It takes one or the other.
        consolidates = pool.consolidation_policy != "WhenEmpty" and pool.consolidate_after != "never"
        yield ["consolidation", "enabled"], consolidates or None
        yield ["ttlSecondsAfterEmpty"], None if consolidates else seconds(pool.consolidate_after)


NODE_POOL_FILE = Writer(NODE_POOLS, _blank, _tune, objections)
