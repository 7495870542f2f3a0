"""The labels that a scenario's nodes and pods have, and the rules that name them."""

from collections.abc import Iterator
from typing import NamedTuple

from ...notation.label_selectors import parse_selector
from ...notation.phrases import some_of
from ...notation.selectors import read_condition
from ...registry import Feature, parts
from ..model.pods import HOSTNAME, ZONE
from ..model.scenario import Scenario
from .system_part import Editing

_MOST_KEYS = 100
_MOST_LABELS = 3


class Mention(NamedTuple):
    user: str
    """The rule in words, such as `the node affinity of job web`."""
    key: str
    values: tuple[str, ...] = ()
    """Empty if the rule depends on the label whatever its value."""


def node_labels(scenario: Scenario) -> Iterator[tuple[str, str]]:
    """Those that the scenario writes out, and not those that come with a machine type."""
    for pool in scenario.pools:
        yield from ((ZONE, zone) for zone in pool.zones)
        yield from pool.labels.items()
        yield from (label for node in pool.nodes for label in node.labels.items())


def pod_labels(scenario: Scenario) -> Iterator[tuple[str, str]]:
    return (label for job in scenario.jobs for label in job.labels.items())


def topology_keys(scenario: Scenario) -> list[str]:
    """The labels to offer as a topology key."""
    return list(dict.fromkeys([ZONE, HOSTNAME, *(key for key, _ in node_labels(scenario))]))[:_MOST_KEYS]


def node_label_mentions(scenario: Scenario) -> Iterator[Mention]:
    yield from node_labels_named_by_jobs(scenario)
    for part in parts(Editing):
        for pool in scenario.pools:
            for each in (each for name in part.requirement_lists for each in getattr(pool, name)):
                yield Mention(f"a requirement of pool {pool.name}", each.key, tuple(each.values))


def node_labels_named_by_jobs(scenario: Scenario) -> Iterator[Mention]:
    added = scenario.quotas.pod_additions(scenario.served_jobs(), scenario.queue_versions(), scenario.admission)
    for key, value in dict.fromkeys(label for each in added.values() for one in each for label in one.node_labels):
        yield Mention("a resource flavor", key, (value,))
    for job in scenario.jobs:
        for key, condition in job.label_selector.items():
            yield Mention(f"the label selector of job {job.name}", key, tuple(read_condition(condition)[1]))
        for term in job.node_affinity:
            yield from _in_selector(f"the node affinity of job {job.name}", term.selector)
        for each in job.topology_spread:
            yield Mention(f"a spread constraint of job {job.name}", each.topology_key)
        for other in (*job.pod_affinity, *job.pod_anti_affinity):
            yield Mention(f"a pod affinity or anti-affinity of job {job.name}", other.topology_key)


def pod_label_mentions(scenario: Scenario) -> Iterator[Mention]:
    for job in scenario.jobs:
        for each in job.topology_spread:
            yield from _in_selector(f"a spread constraint of job {job.name}", each.selector)
        for term in (*job.pod_affinity, *job.pod_anti_affinity):
            yield from _in_selector(f"a pod affinity or anti-affinity of job {job.name}", term.selector)
        yield from _in_selector(f"the default spreading of job {job.name}", job.default_spread_selector)
    for budget in scenario.disruption_budgets:
        yield from _in_selector(f"budget {budget.name}", budget.selector)


def _in_selector(user: str, text: str | None) -> Iterator[Mention]:
    for each in parse_selector(text) if text else ():
        yield Mention(user, each.key, each.values if each.operator in ("In", "NotIn") else ())


def labels_left_behind(before: Scenario, after: Scenario) -> list[str]:
    """A sentence for each label that an edit took off its last node or pod, although a rule still names it.

    The rule is not rewritten, because a selector that no longer matches is often what the edit is meant to try.
    """
    if before.traits() != after.traits():  # A switch lists its own changes.
        return []
    users: dict[str, dict[str, None]] = {}
    for noun, labels, mentions in (("node", node_labels, node_label_mentions), ("pod", pod_labels, pod_label_mentions)):
        left = set(labels(after))
        if not (gone := set(labels(before)) - left):
            continue
        keys_gone = {key for key, _ in gone} - {key for key, _ in left}
        keys_gone -= {ZONE} if after.has(Feature.MACHINE_CHOICE) else set()  # Such an autoscaler finds zones itself.
        for user, key, values in mentions(after):
            lost = [f"{key}={value}" for value in values if (key, value) in gone]
            for label in lost or ([key] if key in keys_gone and not values else []):
                users.setdefault(f"No {noun} is given the label {label} any more", {})[user] = None
    return [f"{start}, but it is still named by {some_of(names)}." for start, names in users.items()][:_MOST_LABELS]
