"""What a job demands of a node's labels and taints, whatever runs on the node."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple, Self

from ...notation.label_selectors import Expression, Selector, can_all_hold, parse_selector, selects
from ...notation.selectors import read_condition, tolerates
from .workload import Job

OpenLabels = Mapping[str, Selector]
"""The labels whose values a launch may still choose, each with what its value must satisfy."""


class NodeFilter(NamedTuple):
    """To test a node's name too, give it among the labels as `NODE_NAME`."""

    selector: Selector = ()
    terms: tuple[Selector, ...] = ()
    """The required node affinity terms. If there are any, one must hold."""
    tolerations: tuple[str, ...] = ()

    @classmethod
    def of(cls, job: Job, *, is_pod: bool = True) -> Self:
        """Only pods have node affinity."""
        terms = (parse_selector(term.selector) for term in job.node_affinity if is_pod and term.weight is None)
        return cls(as_expressions(job.label_selector), tuple(terms), job.tolerations)

    def selects(self, labels: Mapping[str, str]) -> bool:
        return selects(self.selector, labels) and (not self.terms or any(selects(each, labels) for each in self.terms))

    def allows(self, labels: Mapping[str, str], taints: Iterable[str]) -> bool:
        return self.selects(labels) and tolerates(self.tolerations, taints)

    def could_select(self, labels: Mapping[str, str], open_labels: OpenLabels) -> bool:
        """Whether it selects a new node for some choice of the open labels."""
        return any(_could_select((*self.selector, *term), labels, open_labels) for term in self.terms or [()])

    def unmet(self, labels: Mapping[str, str], open_labels: OpenLabels) -> Selector:
        """The expressions that rule such a node out: the selector's, and those of the term that comes closest."""
        options = ((*self.selector, *term) for term in self.terms or [()])
        failing = (
            [each for each in option if not _could_hold(each, option, labels, open_labels)] for option in options
        )
        closest = min(failing, key=len)
        return tuple(closest)

    def expressions(self) -> Iterable[Expression]:
        return chain(self.selector, *self.terms)


def as_expressions(label_selector: Mapping[str, str]) -> Selector:
    conditions = ((key, *read_condition(condition)) for key, condition in sorted(label_selector.items()))
    return tuple(Expression(key, "NotIn" if negated else "In", tuple(values)) for key, negated, values in conditions)


def _could_select(selector: Selector, labels: Mapping[str, str], open_labels: OpenLabels) -> bool:
    return all(_could_hold(each, selector, labels, open_labels) for each in selector)


def _could_hold(one: Expression, selector: Selector, labels: Mapping[str, str], open_labels: OpenLabels) -> bool:
    if one.key not in open_labels:
        return one.allows(labels.get(one.key))
    return can_all_hold([*open_labels[one.key], *(other for other in selector if other.key == one.key)])
