"""Two RayClusters, each in its own file, whose worker groups have one name."""

import pytest

from engine import dump_scenario, with_settings
from engine.exporting.files import export
from tests.formats.support import RAY_CLUSTER, changed_lines, exported_into, imported

SECOND = RAY_CLUSTER.replace("  name: etl\n", "  name: serving\n")


@pytest.mark.parametrize(("name", "own", "other"), [("etl", RAY_CLUSTER, SECOND), ("serving", SECOND, RAY_CLUSTER)])
def test_tuning_a_group_changes_it_in_its_own_file_and_nothing_in_the_other(name, own, other):
    scenario = with_settings(imported(RAY_CLUSTER, SECOND).scenario, {f"ray_clusters[{name}].pools[small].max": 20})
    assert changed_lines(own, exported_into(own, scenario).text) == ["-maxReplicas: 8", "+maxReplicas: 20"]
    assert exported_into(other, scenario).text == other


def test_writing_everything_never_gives_a_cluster_two_groups_of_one_name():
    scenario = imported(RAY_CLUSTER, SECOND).scenario
    assert export(scenario, "kuberay", ("b.yaml", SECOND.encode()), everything=True).text == SECOND


def test_a_corrected_second_file_replaces_its_own_pool():
    both = dump_scenario(imported(RAY_CLUSTER, SECOND).scenario)
    merged = imported(both, SECOND.replace("maxReplicas: 8", "maxReplicas: 9")).scenario
    assert {each.name: each.pools[0].max for each in merged.ray_clusters} == {"etl": 8, "serving": 9}


@pytest.mark.parametrize("scales", ["true", "false"])
@pytest.mark.parametrize("tuned", range(3))
def test_each_of_three_clusters_in_one_file_gets_its_own_change(tuned, scales):
    texts = [RAY_CLUSTER, SECOND, SECOND.replace("  name: serving\n", "  name: serving\n  namespace: test\n")]
    texts = [text.replace("enableInTreeAutoscaling: true", f"enableInTreeAutoscaling: {scales}") for text in texts]
    original, name = "---\n".join(texts), ["etl", "serving", "test/serving"][tuned]
    result = exported_into(
        original, with_settings(imported(original).scenario, {f"ray_clusters[{name}].pools[small].max": 20})
    )
    texts[tuned] = texts[tuned].replace("maxReplicas: 8", "maxReplicas: 20")
    assert result.text == "---\n".join(texts)


def test_a_corrected_second_file_clears_the_lines_on_its_own_group_only():
    first, second = (text.replace("replicas: 2", 'replicas: "2"') for text in (RAY_CLUSTER, SECOND))
    merged = imported(dump_scenario(imported(first, second).scenario), SECOND).scenario
    assert [line.rpartition(" ")[2] for line in merged.ignored if "refuse" in line] == ["(etl-small)."]
