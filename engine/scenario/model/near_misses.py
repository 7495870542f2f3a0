"""What a selector or a toleration that matches nothing was probably meant to say."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from ...notation.label_selectors import Expression, Selector, can_all_hold
from ...notation.phrases import listed, verb
from ...notation.taints import parse_taint, parse_toleration
from ...registry import Feature
from .cluster import Pool
from .node_filters import NodeFilter, OpenLabels
from .pods import HOSTNAME, NODE_NAME
from .pool_machines import Machines, head_machine, machines
from .scenario import Scenario

_ALIKE = 0.7
_MOST_VALUES = 6
_MOST_COMPARED = 2000


class Unmatched(NamedTuple):
    """An expression of a selector that nothing satisfies."""

    expression: str
    key: str
    meant: str | None = None
    """The expression with its likely typing error corrected."""
    values: tuple[str, ...] = ()
    """The first of the values that the label does have."""
    more_values: int = 0
    is_key_known: bool = True

    def in_words(self, nothing: str) -> str:
        """Whole sentences, which begin with `nothing`, such as "No node"."""
        is_label = re.fullmatch(r"[^!<> ]+", self.expression)
        text = f"{nothing} has {'the label' if is_label else 'labels that match'} {self.expression}"
        if self.meant:
            return f"{text}. Did you mean {self.meant}?"
        if not self.values:
            is_all = self.is_key_known or self.key == self.expression
            return f"{text}." if is_all else f"{text}, or any other value of {self.key}."
        values = listed([*self.values, *([f"{self.more_values:,} more"] if self.more_values else [])], _MOST_VALUES + 1)
        return f"{text}. The label's only {verb(len(self.values), 'value is', 'values are')} {values}."


class KnownLabels:
    """The labels of some nodes or pods, by key."""

    def __init__(self, labels: Iterable[Mapping[str, str]] = ()) -> None:
        self._values: dict[str, dict[str, int]] = {}
        self._open: dict[str, dict[Selector, None]] = {}
        self._count = 0
        for each in labels:
            self.add(each, {})

    def add(self, labels: Mapping[str, str], open_labels: OpenLabels) -> None:
        self._count += 1
        for key, value in labels.items():
            values = self._values.setdefault(key, {})
            values[value] = values.get(value, 0) + 1
        for key, allowed in open_labels.items():
            self._open.setdefault(key, {})[allowed] = None

    def satisfy(self, expression: Expression) -> bool:
        """Whether any of them satisfies it, or could."""
        values = self._values.get(expression.key, {})
        if any(can_all_hold([*allowed, expression]) for allowed in self._open.get(expression.key, ())):
            return True
        if expression.operator == "In":
            return any(value in values for value in expression.values)
        return any(map(expression.allows, values)) or (expression.allows(None) and sum(values.values()) < self._count)

    def unmatched(self, selector: Iterable[Expression]) -> tuple[Unmatched, ...]:
        return tuple(self._unmatched(each) for each in dict.fromkeys(selector) if not self.satisfy(each))

    def unmatched_by(self, node_filter: NodeFilter) -> tuple[Unmatched, ...]:
        """One required term is enough, so the terms count only if each has such an expression."""
        of_terms = [self.unmatched(term) for term in node_filter.terms]
        lacking = [each for term in of_terms for each in term] if all(of_terms) else []
        return tuple(dict.fromkeys([*self.unmatched(node_filter.selector), *lacking]))

    def values_of(self, key: str) -> list[str]:
        allowed = (each for selector in self._open.get(key, ()) for each in selector if each.operator == "In")
        return sorted({*self._values.get(key, ()), *(value for each in allowed for value in each.values)})

    def _unmatched(self, expression: Expression) -> Unmatched:
        values, meant = self.values_of(expression.key), self._meant(expression)
        # Every new node brings a name of its own, so no list of names is complete.
        shown = () if expression.key in (HOSTNAME, NODE_NAME) else tuple(values[:_MOST_VALUES])
        is_known = bool(values) or expression.key in self._open
        return Unmatched(
            str(expression), expression.key, meant and str(meant), shown, len(values) - len(shown), is_known
        )

    def _meant(self, wrong: Expression) -> Expression | None:
        if wrong.operator not in ("In", "Exists"):
            return None
        known = self.values_of(wrong.key)
        for value in wrong.values:
            if right := closest(value, known):
                return wrong._replace(values=tuple(right if each == value else each for each in wrong.values))
        keys = [key for key in self._values | self._open if self.satisfy(wrong._replace(key=key))]
        same_name = [key for key in keys if _name(key) == _name(wrong.key)]
        key = same_name[0] if len(same_name) == 1 else closest(wrong.key, keys)
        return wrong._replace(key=key) if key and not known else None


def node_labels(scenario: Scenario) -> KnownLabels:
    """Those of every node that the scenario lists or could launch."""
    known, head = pool_labels(scenario, *scenario.pools), head_machine(scenario)
    if head:
        known.add(head.labels, {})
    return known


def pool_labels(scenario: Scenario, *pools: Pool) -> KnownLabels:
    known, of_system = KnownLabels(), Machines.of(scenario.node_autoscaler)
    naming = (HOSTNAME, NODE_NAME) if scenario.has(Feature.PODS) else ()
    filters = (NodeFilter.of(job) for job in scenario.jobs)
    names = {value for one in filters for each in one.expressions() if each.key in naming for value in each.values}
    for pool in pools:
        offered, open_labels = machines(scenario, pool), of_system.open_labels(scenario, pool)
        for machine in offered:
            known.add(machine.labels, open_labels)
        launched = [name for name in sorted(names) if name.rpartition("-")[0] == pool.name]
        for name in launched if pool.nodes else [f"{pool.name}-1", *launched]:
            known.add({**offered[0].labels, **dict.fromkeys(naming, name)}, {})
        for node in pool.nodes:
            machine = of_system.of_node(scenario, pool, node, offered)
            known.add({**machine.labels, **dict.fromkeys(naming, node.name), **node.labels}, {})
    return known


def closest(wrong: str, known: Sequence[str]) -> str | None:
    """None if nothing is close, or if several are equally close, as the zones of a region are."""
    likeness = {each: SequenceMatcher(None, wrong.lower(), each.lower()).ratio() for each in known[:_MOST_COMPARED]}
    best = max(likeness.values(), default=0)
    found = [each for each, ratio in likeness.items() if ratio == best]
    return found[0] if best >= _ALIKE and len(found) == 1 else None


def _name(key: str) -> str:
    """Without its prefix."""
    return key.rpartition("/")[2].lower()


class NearToleration(NamedTuple):
    toleration: str
    taint: str
    differs_in: str
    """key, value or effect."""

    def in_words(self, noun: str) -> str:
        own = getattr(parse_toleration(self.toleration), self.differs_in)
        theirs = getattr(parse_taint(self.taint), self.differs_in)
        has = f"its {self.differs_in} is {own}" if own else "it has the operator Equal and no value"
        return (
            f"The {noun}'s toleration {self.toleration} nearly matches, but {has}, and the taint's {self.differs_in} "
            f"is {theirs or 'empty'}"
        )


def near_tolerations(
    scenario: Scenario, tolerations: Sequence[str], taints: Iterable[str]
) -> tuple[NearToleration, ...]:
    """For untolerated taints: the tolerations that would match one but for a single part, and now match no taint."""
    found: list[NearToleration] = []
    for taint in taints:
        near = ((text, part) for text in tolerations if (part := _only_difference(text, taint)))
        unused = (NearToleration(text, taint, part) for text, part in near if not _is_used(scenario, text))
        found += islice(unused, 1)
    return tuple(found)


def _only_difference(toleration: str, taint: str) -> str | None:
    own, theirs = parse_toleration(toleration), parse_taint(taint)
    parts = [part for part in own._fields if getattr(own, part) not in (None, getattr(theirs, part))]
    if parts == ["key"]:  # Kubernetes gives pods tolerations of its own, whose keys resemble those of its other taints.
        return "key" if not is_of_kubernetes(taint) and closest(_name(own.key or ""), [_name(theirs.key)]) else None
    return parts[0] if len(parts) == 1 else None


def _is_used(scenario: Scenario, toleration: str) -> bool:
    taints = {taint for pool in scenario.pools for taint in pool.taints}
    taints |= {taint for pool in scenario.pools for node in pool.nodes for taint in node.taints}
    return any(parse_toleration(toleration).matches(parse_taint(taint)) for taint in taints)


def is_of_kubernetes(taint: str) -> bool:
    """Whether Kubernetes sets it, for a node's condition or role."""
    return parse_taint(taint).key.partition("/")[0].endswith("kubernetes.io")
