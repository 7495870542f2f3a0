"""A sweep recommends only what is read, claims only what its seeds showed, and opens a run that it showed."""

import re

import pytest

from engine import simulate
from engine.analysis.figures import figures
from engine.analysis.sweeps.exports import results_data
from engine.analysis.sweeps.grid import check_typed_values
from engine.analysis.sweeps.notes import plan_notes, result_notes
from engine.analysis.sweeps.recommendation import recommend
from engine.analysis.sweeps.recommendation_text import describe_recommendation
from engine.analysis.sweeps.results_file import dump_results, read_results
from engine.analysis.sweeps.tables import RECOMMENDED, setting_cells, tag_combinations
from engine.analysis.sweeps.targets import COST, WAIT
from engine.analysis.sweeps.typical_run import TypicalRun
from engine.notation.errors import ScenarioError
from engine.scenario.editing.paths import with_settings
from engine.version import VERSION
from tests.analysis.sweeps.support import GANGS, RANDOM_WAVES, RIVALS, WAVES, plan, staged, swept
from tests.support import Mentions

SIZE, TIMEOUT = "pools[cpu].max", "autoscaler.idle_timeout"
NODES, QUICK = "pools[gpu].initial", "lowest cost with p95 wait under 1m"
PROPERTIES = "scheduler.queues[root.a].properties"


def advice_data(results):
    return results_data(results, WAIT)["recommendation"]


@pytest.mark.parametrize(
    "vary",
    [
        f"{TIMEOUT}=1m,10m",
        "pools[gpu].limits.gpu=4,8",
        "autoscaler.head.cpu=1,2",
        "scheduler.race_chance=0.1,0.9",
        "jobs[late].children.count=1,2",
        f"{PROPERTIES}[preemption.dealy]=1s,1m",
        f"{PROPERTIES}[preemption.quota.delay]=1s,1m",
        "description=one,two",
    ],
)
def test_a_setting_that_is_not_read_is_named_and_left_out_of_the_recommendation(vary):
    results = swept(RIVALS, vary, f"{NODES}=2,3", target=QUICK)
    assert advice_data(results)["set"] == advice_data(results)["run"]["set"] == {NODES: 3}
    assert "ties with" not in advice_data(results)["text"]
    assert plan_notes(results.plan)[0] == Mentions("not read", "YuniKorn")
    assert setting_cells(results.plan, results.combinations[0])[0].endswith("(not read)")


@pytest.mark.parametrize(
    "vary",
    [
        "scheduler.queues[root.a].guaranteed.cpu=4,8",
        f"{PROPERTIES}[preemption.delay]=1s,1m",
        "jobs[wave].repeat.swing=0.1,0.9",
        "faults.spot_lifetime=1m,1h",
        "autoscaler.max_workers=50,60",
    ],
)
def test_a_sweep_that_changes_nothing_recommends_nothing(vary):
    results = swept(f"{WAVES}scheduler: {{queues: [{{path: root.a}}]}}", vary, target="lowest cost")
    assert (advice_data(results)["set"], advice_data(results)["keep_current"]) == ({}, True)
    assert not any(RECOMMENDED in words for words in tag_combinations(results, WAIT).values())


@pytest.mark.parametrize(
    ("target", "settings"),
    [
        ("lowest cost", {"autoscaler.kind": "ray", TIMEOUT: "10s"}),
        ("lowest mean wait with node-hours over 2.5", {"autoscaler.kind": "cluster-autoscaler"}),
    ],
)
def test_where_the_system_varies_a_setting_is_recommended_only_with_one_that_reads_it(target, settings):
    scenario = WAVES.replace(" queue: root.a,", "").replace(
        "upscaling_speed: 10", "upscaling_speed: 10, scale_down_unneeded_time: 1h"
    )
    results = swept(scenario, "autoscaler.kind=ray,cluster-autoscaler", f"{TIMEOUT}=10s,1m", target=target)
    assert advice_data(results)["set"] == settings
    assert [each["unread"] for each in results_data(results, WAIT)["combinations"]] == [[], [], [TIMEOUT], [TIMEOUT]]
    assert Mentions("idle timeout", "not read", "2 of the 4") in result_notes(results, WAIT)
    assert figures(simulate(with_settings(results.plan.scenario, settings)))["cost"] == pytest.approx(
        recommend(results).winner.fresh.mean(COST)
    )


def test_an_unread_setting_inside_a_value_is_left_out_too():
    value = "{kind: cluster-autoscaler, idle_timeout: 1s, scale_down_unneeded_time: 1s}"
    results = swept(GANGS, f"autoscaler={value}", target="lowest cost")
    assert advice_data(results)["set"] == {
        "autoscaler": {"kind": "cluster-autoscaler", "scale_down_unneeded_time": "1s"}
    }


def test_a_property_value_that_yunikorn_ignores_does_not_win():
    scenario = RIVALS.replace(
        "{path: root.b}", "{path: root.b, guaranteed: {gpu: 4}, properties: {preemption.delay: 20m}}"
    )
    path = "scheduler.queues[root.b].properties[preemption.delay]"
    results = swept(scenario, f"{path}=5,2m", target="lowest root.b's p95 wait")
    assert advice_data(results)["set"] == {path: "2m"}
    assert plan_notes(results.plan)[0] == Mentions("preemption delay", "ignores", "5")


def test_of_equal_combinations_the_one_that_changes_least_wins():
    results = swept(WAVES, "autoscaler.upscaling_speed=20,10", f"{TIMEOUT}=10s", target="lowest cost")
    assert advice_data(results)["set"] == {"autoscaler.upscaling_speed": 10, TIMEOUT: "10s"}
    assert "upscaling" not in describe_recommendation(results, recommend(results)).headline


def test_shares_are_recommended_in_one_order_with_their_old_and_new_values():
    results = swept(RIVALS, share="gpu=8:4", target="lowest root.b's p95 wait")
    best = advice_data(results)["set"]["scheduler.queues[root.b].guaranteed.gpu"]
    assert f"{best} for root.b (now not set)" in describe_recommendation(results, recommend(results)).headline


def test_a_change_that_is_worse_than_the_current_settings_is_not_the_headline():
    advice = advice_data(swept(WAVES, f"{TIMEOUT}=10m,20m", target="lowest cost"))
    assert advice["keep_current"]
    assert advice["text"].startswith("Recommended: keep the current settings.")


@pytest.mark.parametrize("seeds", [1, 3])
@pytest.mark.parametrize(("scenario", "is_random"), [(WAVES, False), (RANDOM_WAVES, True)])
def test_other_seeds_are_claimed_as_evidence_only_if_they_differ(scenario, is_random, seeds):
    results = swept(scenario, f"{TIMEOUT}=10s", seeds=seeds, target="lowest cost with p95 wait under 1h")
    advice = advice_data(results)
    assert bool(re.search("confirmed on 5 seeds", advice["text"])) == bool(advice["seeds"]) == is_random
    assert ("seed" in advice["run"]["set"]) == is_random
    assert "chance is unknown" not in " ".join(result_notes(results, WAIT))


def test_the_run_that_opens_meets_the_target_if_the_mean_does_and_is_in_the_table():
    waits = {0: 3360, 1: 3010, 2: 2700, 3: 2400, 4: 3400, 5: 3400}

    def figures_of(number, seed):
        return {"cost": 100 if number < 0 else 10, "wait_p95": waits[seed] if seed else 2000}

    results = staged(figures_of, f"{SIZE}=1", target="lowest cost with p95 wait under 50m")
    advice = describe_recommendation(results, recommend(results))
    assert (advice.run.seed, advice.run.missed) == (2, [])
    assert "45m00s (4m42s below the mean of 49m42s)" in advice.run.describe()
    assert "3 of those 5 runs missed it" in " ".join(advice.details)
    assert [row[-1] for row in advice.table if row[0].startswith(("Setting", "p95"))] == ["Its run on seed 2", "45m00s"]


def test_every_point_opens_as_one_of_its_own_runs_with_the_figures_that_it_names():
    results = swept(RANDOM_WAVES, f"{SIZE}=2,4", seeds=3)
    for combination in [results.current, *results.combinations]:
        run = TypicalRun.of(results, combination, WAIT)
        again = figures(simulate(run.scenario()))
        assert run.row in combination.rows
        assert (again["cost"], again["wait_p95"]) == (run.value(COST), run.value(WAIT))
        assert COST.spell(again["cost"]) in run.describe()
        assert COST.spell(combination.mean(COST)) in run.describe()


def test_results_of_another_release_say_so_even_when_they_are_saved_again():
    text = dump_results(swept(WAVES, f"{SIZE}=1"))
    older = dump_results(read_results(text.replace(f'"release": "{VERSION}", ', "").encode()))
    assert plan_notes(read_results(text.encode()).plan) == []
    assert "another release" in plan_notes(read_results(older.encode()).plan)[0]


@pytest.mark.parametrize(
    "values", [".memory=16,32Gi", ".memory=8..32:8", ".memory=1Gi..1Gi:1", "={cpu: 4, memory: 16}"]
)
def test_a_form_does_not_take_memory_with_no_unit_for_bytes(values):
    with pytest.raises(ScenarioError, match="has no unit"):
        check_typed_values(plan(WAVES, f"pools[cpu].resources{values}").grid)
    check_typed_values(
        plan(WAVES, "pools[cpu].resources.memory=0,8Gi..32Gi:8Gi,null", "pools[cpu].labels.memory=16").grid
    )
