"""Changing one figure of a made-up pool or job leaves its other figures marked."""

import pytest

from engine import dump_scenario, parse_scenario, with_settings
from engine.scenario.checks.validation import from_data, to_data
from engine.scenario.editing.edits import with_values
from engine.scenario.imported.stand_ins import accepted, standing
from tests.importing.support import config, imported

QUEUES = config("{name: a, resources: {guaranteed: {vcore: 40}}}")


def marks(scenario, kind):
    kept = standing(parse_scenario(dump_scenario(scenario)))
    return {each.path.partition("]")[2] for each in kept if each.path.startswith(kind)}


@pytest.mark.parametrize(
    ("setting", "left"),
    [("initial", {".resources.cpu", ".resources.memory"}), ("resources.cpu", {".initial", ".resources.memory"})],
)
def test_the_rest_of_a_pool_stays_marked(setting, left):
    scenario = imported(QUEUES).scenario
    assert marks(scenario, "pools") == {"", ".price_per_hour"}
    assert marks(with_settings(scenario, {f"pools[0].{setting}": 77}), "pools") == {*left, ".price_per_hour"}


def test_accepting_the_nodes_accepts_their_figures_but_not_their_price():
    assert marks(accepted(imported(QUEUES).scenario, ["pools[stand-in]"]), "pools") == {".price_per_hour"}


def test_the_rest_of_a_job_stays_marked_after_a_setting_or_an_edit():
    scenario = imported(QUEUES).scenario
    path = f"jobs[{scenario.jobs[0].name}]"
    for changed in (with_settings(scenario, {f"{path}.count": 77}), with_values(scenario, {("jobs", 0, "count"): 77})):
        assert {".runtime", ".resources.cpu"} <= marks(changed, path)
        assert ".count" not in marks(changed, path)


def test_that_also_holds_for_a_file_that_marks_only_whole_pools_and_jobs():
    data = to_data(imported(QUEUES).scenario)
    data["stand_ins"] = {path: mark for path, mark in data["stand_ins"].items() if path.endswith("]")}
    changed = with_settings(from_data(data), {"pools[0].initial": 77, "jobs[0].count": 77})
    assert {"node size", "part of the workload"} <= {each.what for each in standing(changed)}
