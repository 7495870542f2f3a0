"""The fixes that Karpenter offers."""

import re

import pytest

from tests.analysis.answers.support import job, run_of
from tests.analysis.fixes.test_finder import KARPENTER
from tests.analysis.fixes.test_unfair_gains import fixes

ON_DEMAND = {"key": "karpenter.sh/capacity-type", "values": ["on-demand"]}


def of_types(name, *types, **fields):
    requirements = [{"key": "node.kubernetes.io/instance-type", "values": types}, ON_DEMAND]
    return {"name": name, "boot_time": 60, "requirements": requirements, **fields}


@pytest.mark.parametrize(
    ("obstacle", "path"),
    [({"budgets": [{"nodes": "0"}]}, "budgets"), ({"consolidate_after": "2h"}, "consolidate_after")],
)
@pytest.mark.parametrize("question", [("p", "pool"), ("p-1", "node")])
def test_a_cheaper_replacement_is_a_gain(obstacle, path, question):
    pools = [of_types("p", "m5.large", "m5.4xlarge", **obstacle)]
    run = run_of(pools=pools, autoscaler=KARPENTER, jobs=[job("batch", 12, runtime="5m"), job()])
    (fix,) = (fix for fix in fixes(run, "30m", *question) if f"pools[p].{path}" in fix.set)
    assert re.search("cheaper one by .* less", fix.gain)


def test_a_weight_is_a_candidate():
    pools = [of_types("dear", "m5.4xlarge", weight=50), of_types("cheap", "m5.large", weight=5)]
    run = run_of(pools=pools, autoscaler=KARPENTER, jobs=[job()])
    assert {"pools[cheap].weight": 51} in [fix.set for fix in fixes(run, "30m", "dear-1", "node")]


def test_a_node_is_not_moved_to_a_dearer_pool():
    pools = [of_types("dear", "m5.4xlarge", weight=5), of_types("cheap", "m5.large", weight=50)]
    run = run_of(pools=pools, autoscaler=KARPENTER, jobs=[job()])
    assert not [fix for fix in fixes(run, "30m", "cheap-1", "node") if "weight" in fix.flags]
