"""The general checks of fixes, on small random clusters.

A search for fixes is about a hundred runs, so these are far smaller than the scenarios of `strategies`.
"""

import random

from hypothesis import settings

from engine import simulate
from tests.analysis.fixes.test_no_fix_is_missed import missed_fixes
from tests.analysis.fixes.test_properties import check_fixes
from tests.systems.kueue.answers.support import MODELS, job, scenario_of

SEEDS = range(settings().max_examples // 5)
POLICIES = [
    {},
    {"reclaim_within_cohort": "Any"},
    {"reclaim_within_cohort": "LowerPriority", "within_cluster_queue": "LowerPriority"},
    {"queueing_strategy": "StrictFIFO"},
]


def random_scenario(seed):
    draw = random.Random(seed).choice

    def quota():
        limit = draw([{}, {}, {"borrowing_limit": {"cpu": 1}}, {"lending_limit": {"cpu": 0}}])
        return {"nominal_quota": {"cpu": draw([0, 2, 4])}, **limit}

    def queue(name):
        flavors = draw([["a100"], ["a100", "t4"], ["t4", "a100"]])
        own = {"flavors": [{"name": each, **quota()} for each in flavors]} if seed % 2 else quota()
        return {"path": f"root.all.{name}", **own, **draw(POLICIES)}

    def work(number):
        fields = {"resources": {"cpu": draw([1, 2])}, "runtime": draw(["forever", 200]), "priority": draw([0, 0, 5])}
        fields |= {"label_selector": draw([{}, {}, {"model": "a100"}]), "grace_period": draw([0, 20])}
        return job(f"j{number}", draw("ab"), draw([1, 2, 3]), 10 * number, **fields)

    pools = [each | {"resources": {"cpu": draw([4, 6])}, "price_per_hour": 9, "max": 2} for each in MODELS["pools"]]
    admission = {"flavors": MODELS["flavors"], "fair_sharing": draw([False, True]), "pods_ready_timeout": "4m"}
    autoscaler = {"kind": draw(["none", "none", "cluster-autoscaler"])}
    return scenario_of([queue("a"), queue("b")], list(map(work, range(4))), pools, autoscaler=autoscaler, **admission)


def test_each_fix_has_its_stated_effect_when_applied():
    assert sum(check_fixes(simulate(random_scenario(seed)), 50_000) for seed in SEEDS) >= len(SEEDS)


def test_no_single_change_resolves_what_has_no_fix():
    found = [(seed, *each) for seed in SEEDS[1::5] for each in missed_fixes(random_scenario(seed), 50_000)]
    assert found
    assert [(seed, explanation.headline, missed) for seed, explanation, missed in found if missed] == []
