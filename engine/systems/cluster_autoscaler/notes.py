"""Cluster Autoscaler's settings that do not do what they seem to."""

from collections.abc import Iterator
from itertools import pairwise

from ...notation.errors import Problem
from ...notation.phrases import some_of
from ...scenario.checks.system_notes import Notes
from ...scenario.model.pool_machines import machines
from ...scenario.model.scenario import Scenario
from .settings import EVERY_NODE, ClusterAutoscalerSettings, NodeGroupSettings
from .similar_groups import have_one_size, labels_that_differ


class ClusterAutoscalerNotes(Notes):
    def on_autoscaler(self, scenario: Scenario) -> Iterator[Problem]:
        yield from _balancing(scenario)
        for pool in scenario.pools:
            known = {EVERY_NODE, *(node.name for node in pool.nodes)}
            named = NodeGroupSettings.of(pool).scale_down_disabled
            if unknown := [name for name in named if name not in known and name.rpartition("-")[0] != pool.name]:
                yield Problem(f"pools[{pool.name}].scale_down_disabled", f"The pool has no node {some_of(unknown)}.")


def _balancing(scenario: Scenario) -> Iterator[Problem]:
    """One label that differs is the usual reason why balancing does nothing."""
    settings = ClusterAutoscalerSettings.of(scenario.autoscaler)
    if not settings.balance_similar_node_groups or settings.balancing_label:
        return
    offered = [(pool.name, machines(scenario, pool)[0]) for pool in scenario.pools]
    offered.sort(key=lambda entry: sorted(entry[1].size.items()))
    for (name, one), (other_name, other) in pairwise(offered):
        if have_one_size(one, other) and (labels := labels_that_differ(one, other, settings)):
            message = f"Pools {name} and {other_name} are not balanced, because these labels differ: {some_of(labels)}."
            remedy = "To balance them, list the labels in balancing_ignore_label."
            yield Problem("autoscaler.balance_similar_node_groups", f"{message} {remedy}")
            return
