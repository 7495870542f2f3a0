"""Two RayClusters, each in its own file, whose worker groups have one name."""

import pytest

from engine import dump_scenario, with_settings
from engine.exporting.files import export
from tests.formats.clusters.support import RAY_CLUSTER, changed_lines, exported_into, imported

SECOND = RAY_CLUSTER.replace("  name: etl\n", "  name: serving\n")


@pytest.mark.parametrize(
    ("pool", "own", "other"), [("small", RAY_CLUSTER, SECOND), ("serving.small", SECOND, RAY_CLUSTER)]
)
def test_tuning_a_group_changes_it_in_its_own_file_and_nothing_in_the_other(pool, own, other):
    scenario = with_settings(imported(RAY_CLUSTER, SECOND).scenario, {f"pools[{pool}].max": 20})
    assert changed_lines(own, exported_into(own, scenario).text) == ["-maxReplicas: 8", "+maxReplicas: 20"]
    assert exported_into(other, scenario).text == other


def test_writing_everything_never_gives_a_cluster_two_groups_of_one_name():
    scenario = imported(RAY_CLUSTER, SECOND).scenario
    assert export(scenario, "kuberay", ("b.yaml", SECOND.encode()), everything=True).text == SECOND


def test_a_corrected_second_file_replaces_its_own_pool():
    both = dump_scenario(imported(RAY_CLUSTER, SECOND).scenario)
    merged = imported(both, SECOND.replace("maxReplicas: 8", "maxReplicas: 9")).scenario
    assert {pool.name: pool.max for pool in merged.pools} == {"small": 8, "serving.small": 9}
