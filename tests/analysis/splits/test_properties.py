"""On random scenarios of every kind, the parts add up to the figures that the ledger gives."""

from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import simulate, with_settings
from engine.analysis.figures import Measurements
from engine.analysis.splits import CostPart, Splits
from engine.scenario.checks.validation import from_data
from tests.kubernetes.strategies import scenarios as with_placement_rules
from tests.kubernetes.test_controller_properties import scenarios as with_controllers
from tests.simulation.test_properties import any_scenario
from tests.systems.kuberay.test_properties import stacks
from tests.systems.kueue.strategies import scenarios as under_kueue

KINDS = {
    "any pairing": any_scenario,
    "placement rules": with_placement_rules("kube-scheduler", "karpenter"),
    "controllers": with_controllers().map(from_data),
    "kueue": under_kueue("cluster-autoscaler"),
    "stack": stacks().map(from_data),
}


def close_to(value):
    return pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_the_parts_of_each_wait_and_of_the_bill_add_up(kind, data):
    scenario = data.draw(KINDS[kind])
    prices = {f"pools[{pool.name}].price_per_hour": 36 * (1 + at) for at, pool in enumerate(scenario.pools)}
    run = simulate(with_settings(scenario, prices))
    splits, measured = Splits.of(run), Measurements(run)
    figures = measured.figures()

    assert splits.wait.total == close_to(figures["wait_mean"])
    for ledger in (measured.ledger, *measured.ledger.children.values()):
        for name, job in ledger.jobs.items():
            waits = [*job.waits, *(run.end - arrival for arrival in job.unstarted.values())]
            split = splits.wait_of(name)
            assert (split.asks if split else 0) == len(waits)
            assert not split or min(*split.parts.values(), split.own_startup) >= 0
            assert not (split and job.waits_count) or split.total == close_to(fmean(waits) / 1000)

    shares = [*splits.clusters.values(), splits.other_work, splits.nobody]
    assert min(dollars for share in shares for dollars in share.parts.values()) >= 0
    assert splits.cost.total == close_to(figures["cost"])
    assert sum(share.total for share in shares) == close_to(figures["cost"])
    assert splits.nobody.total == close_to(figures["idle_cost"])
    assert splits.cost.parts[CostPart.WORKING] <= figures["cost"] - figures["idle_cost"] + 1e-6
