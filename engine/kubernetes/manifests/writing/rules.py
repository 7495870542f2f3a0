"""A job's placement rules in a pod's spec. An entry that has not changed stays exactly as it is written."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ....formats import Data, Value
from ....formats.writing import changed_keys, put
from ....notation.label_selectors import EVERYTHING, Expression, format_selector, parse_selector
from ....notation.taints import parse_toleration
from ....scenario.model.node_filters import as_expressions
from ....scenario.model.pods import NODE_NAME, NodeAffinityTerm, PodAffinityTerm, SpreadConstraint
from ....scenario.model.workload import Job
from ..jobs import REVISION_LABELS
from ..placement import POD_RULES, PREFERRED, REQUIRED, tolerations

_T = TypeVar("_T")


def in_kubernetes_terms(job: Job) -> Job:
    """A nodeSelector holds only single values, so the selector's other conditions join the node affinity."""
    tests = as_expressions(job.label_selector)
    plain = {each.key: each.values[0] for each in tests if each.operator == "In" and len(each.values) == 1}
    terms = job.node_affinity
    if others := [each for each in tests if each.key not in plain]:
        required = [term.selector for term in terms if term.weight is None] or [EVERYTHING]
        joined = (NodeAffinityTerm(selector=format_selector([*parse_selector(each), *others])) for each in required)
        terms = (*joined, *(term for term in terms if term.weight is not None))
    own = format_selector(Expression(key, "In", (value,)) for key, value in job.labels.items())
    labels = {key: value for key, value in job.labels.items() if key not in REVISION_LABELS}
    fields: Data = {"label_selector": plain, "node_affinity": _required_first(terms), "labels": labels}
    for name in POD_RULES:
        rules = getattr(job, name)
        entries = [each.model_copy(update={"selector": _in_any_revision(each.selector or own)}) for each in rules]
        fields[name] = tuple(entries) if name == "topology_spread" else _required_first(entries)
    return job.model_copy(update=fields)


def _in_any_revision(selector: str) -> str:
    """A dump has the value of a revision's label, and a template does not. One word stands for both."""
    tests = parse_selector(selector)
    return format_selector(each._replace(values=("own",)) if _is_of_own_revision(each) else each for each in tests)


def _is_of_own_revision(test: Expression) -> bool:
    return test.key in REVISION_LABELS and test.operator == "In"


def _required_first(terms: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(sorted(terms, key=lambda term: term.weight is not None))


def tune_rules(spec: Value, before: Job, job: Job) -> None:
    for key, value in changed_keys(before.label_selector, job.label_selector).items():
        put(spec.value, ["nodeSelector", key], value)
    if set(before.tolerations) != set(job.tolerations):
        put(
            spec.value,
            ["tolerations"],
            retuned_tolerations(spec["tolerations"], before.tolerations, job.tolerations) or None,
        )
    _retune(spec, ["topologySpreadConstraints"], before.topology_spread, job.topology_spread, _spread)
    for field, key, spell in _AFFINITIES:
        for section in (REQUIRED, PREFERRED):
            old, new = (
                [t for t in getattr(each, field) if (t.weight is None) == (section == REQUIRED)]
                for each in (before, job)
            )
            is_nested = field == "node_affinity" and section == REQUIRED
            _retune(spec, ["affinity", key, section, *(["nodeSelectorTerms"] if is_nested else [])], old, new, spell)


def _retune(
    spec: Value, path: list[str], before: Sequence[_T], wanted: Sequence[_T], spell: Callable[[_T], Data]
) -> None:
    """`before` is how the entries at that path were read. One that has changed keeps its other keys."""
    if list(before) == list(wanted):
        return
    added, entries = [each for each in wanted if each not in before], []
    for entry, old in zip(spec.at(*path), before, strict=True):
        if old not in wanted and added:
            change(entry.value, spell(old), spell(added.pop(0)))
        elif old not in wanted:
            continue
        entries.append(entry.value)
    put(spec.value, path, [*entries, *map(spell, added)] or None)


def change(data: Data, old: Data, new: Data) -> None:
    for key, value in changed_keys(old, new).items():
        if key in ("podAffinityTerm", "preference") and isinstance(data.get(key), dict):
            change(data[key], old[key], value)
            continue
        put(data, [key], value)
        if key == "labelSelector":  # What other keys added is in the selector now, or was taken out of it.
            put(data, ["matchLabelKeys"], new.get("matchLabelKeys"))
            data.pop("mismatchLabelKeys", None)


def retuned_tolerations(entries: Value, before: Sequence[str], wanted: Sequence[str]) -> list[Data]:
    gone = set(before) - set(wanted)
    kept = [entry.value for entry in entries if gone.isdisjoint(tolerations([entry]))]
    return kept + [_toleration(text) for text in wanted if text not in before]


def _toleration(text: str) -> Data:
    key, value, effect = parse_toleration(text)
    return _given({"key": key, "operator": "Exists" if value is None else "Equal", "value": value, "effect": effect})


def _given(fields: Data) -> Data:
    return {key: value for key, value in fields.items() if value}


def _expression(test: Expression) -> Data:
    return _given({"key": test.key, "operator": test.operator, "values": list(test.values)})


def label_selector(text: str | None) -> Data:
    labels: dict[str, str] = {}
    expressions = []
    for test in parse_selector(text or EVERYTHING):
        if test.operator == "In" and len(test.values) == 1 and test.key not in labels:
            labels[test.key] = test.values[0]
        else:
            expressions.append(_expression(test))
    return _given({"matchLabels": labels, "matchExpressions": expressions})


def _pod_selector(text: str | None) -> Data:
    tests = parse_selector(text or EVERYTHING)
    spelt = {"labelSelector": label_selector(format_selector(each for each in tests if not _is_of_own_revision(each)))}
    return spelt | _given({"matchLabelKeys": [each.key for each in tests if _is_of_own_revision(each)]})


def _node_term(term: NodeAffinityTerm) -> Data:
    """An empty term would match nothing, whereas every node has a name."""
    tests = parse_selector(term.selector) or (Expression(NODE_NAME, "NotIn", ("none",)),)
    spelt = _given(
        {
            "matchExpressions": [_expression(each) for each in tests if each.key != NODE_NAME],
            "matchFields": [_expression(each) for each in tests if each.key == NODE_NAME],
        }
    )
    return spelt if term.weight is None else {"weight": term.weight, "preference": spelt}


def _pod_term(term: PodAffinityTerm) -> Data:
    spelt: Data = {"topologyKey": term.topology_key, **_pod_selector(term.selector)}
    spelt |= {"namespaceSelector": {}} if EVERYTHING in term.namespaces else _given({"namespaces": [*term.namespaces]})
    return spelt if term.weight is None else {"weight": term.weight, "podAffinityTerm": spelt}


def _spread(constraint: SpreadConstraint) -> Data:
    return {
        "maxSkew": constraint.max_skew,
        "topologyKey": constraint.topology_key,
        "whenUnsatisfiable": constraint.when_unsatisfiable,
        **_pod_selector(constraint.selector),
    } | _given(
        {
            "minDomains": constraint.min_domains if constraint.when_unsatisfiable == "DoNotSchedule" else None,
            "nodeAffinityPolicy": constraint.node_affinity_policy == "Ignore" and "Ignore",
            "nodeTaintsPolicy": constraint.node_taints_policy == "Honor" and "Honor",
        }
    )


_AFFINITIES: tuple[tuple[str, str, Callable[[Any], Data]], ...] = (
    ("node_affinity", "nodeAffinity", _node_term),
    ("pod_affinity", "podAffinity", _pod_term),
    ("pod_anti_affinity", "podAntiAffinity", _pod_term),
)
