import itertools

import pytest

from engine import ScenarioError, load_scenario, parse_scenario, preset_names, with_settings
from engine.analysis.sweeps.grid import read_values
from engine.analysis.sweeps.guarantee_shares import default_shares, read_shares
from engine.analysis.sweeps.plan import SEARCH_BUDGET
from engine.analysis.sweeps.sweepable_settings import sweepable_settings
from engine.analysis.sweeps.targets import WORST_QUEUE, phrase, read_target
from engine.notation.limits import MAX_SWEEP_RUNS
from engine.scenario.editing.paths import type_value
from engine.scenario.model.figures import figures_for
from tests.analysis.sweeps.support import GANGS, RIVALS, WAVES, plan


def values(text):
    axis = read_values(text, parse_scenario(WAVES))
    return [axis.at(index)[axis.path] for index in range(axis.size)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pools[cpu].max=4,8,12", [4, 8, 12]),
        (" pools[cpu].max = 4, 8 , null,", [4, 8, None]),
        ("pools[cpu].max=1..3,10", [1, 2, 3, 10]),
        ("pools[cpu].max=9..2:3", [9, 6, 3]),
        ("autoscaler.upscaling_speed=0.1..0.3:0.1", [0.1, 0.2, 0.3]),
        ("autoscaler.idle_timeout=30s..1m30s:30s", ["30s", "1m", "1m30s"]),
        ("autoscaler.idle_timeout=1m .. 3m : 1m", ["1m", "2m", "3m"]),
        ("jobs[wave].resources.cpu=500m..1500m:500m", [0.5, 1, 1.5]),
        ("jobs[wave].resources.memory=512Mi..1Gi:512Mi", ["512Mi", "1Gi"]),
        ("jobs[wave].resources={cpu: 1, gpu: 1},{cpu: 2}", [{"cpu": 1, "gpu": 1}, {"cpu": 2}]),
        ("autoscaler.expander=[priority,random],price", [["priority", "random"], "price"]),
        ("autoscaler.version=v2,1.3", ["v2", 1.3]),
    ],
)
def test_values_are_lists_and_ranges_in_the_setting_s_own_notation(text, expected):
    assert values(text) == expected


@pytest.mark.parametrize("value", ["5m", "1.0", "true", "a,b", "!spot", 3, 0.5, None, False, {"cpu": 1}, ["a"]])
def test_a_typed_value_reads_back_as_it_was(value):
    assert values(f"name={type_value(value)}") == [value]


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ([], {}, "nothing to sweep"),
        (["pools[cpu].max"], {}, "is not PATH=VALUES"),
        (["pools[cpu].max="], {}, "is not a list of values"),
        (["pools[cpu].max=[1,2"], {}, "is not a list of values"),
        (["pools[cpu].max=1,.nan"], {}, "is not a list of values"),
        (["jobs[wave].count=500,1,000"], {}, "not clear where each value"),
        (["autoscaler.idle_timeout=1m 5m 10m"], {}, "not clear where each value"),
        (["pools[cpu].max=4; 8"], {}, "not clear where each value"),
        (["pools[cpu].max=1..5:0"], {}, "step of 0"),
        (["autoscaler.idle_timeout=1m..5m"], {}, "has no step"),
        (["autoscaler.idle_timout=1m,2m"], {}, "Did you mean idle_timeout"),
        (["pools[cpus].max=1,2"], {}, "Did you mean cpu"),
        (["pools[cpu].max=1", "pools[0].max=2"], {}, "varied twice"),
        (["seed=1,2"], {"seeds": 2}, "seed: .*its own seeds"),
        (["pools[cpu].max=1"], {"seeds": 0}, "1 to 100 seeds"),
        (["pools[cpu].max=1"], {"budget": MAX_SWEEP_RUNS + 1}, "budget .*20,000.*20,001"),
        (["pools[cpu].max=1..10001"], {"seeds": 2}, "20,002 runs, and a sweep takes at most 20,000"),
        (["pools[cpu].max=1..99999999999999999999", "pools[cpu].min=1..99999999999"], {}, "at most 20,000"),
        ([], {"share": "cpu=8:4"}, "no guarantees.*YuniKorn"),
        (["pools[cpu].max=1"], {"target": "cheap"}, "sets no bound"),
        (["pools[cpu].max=1"], {"target": "lowest cots"}, "Did you mean cost"),
        (["pools[cpu].max=1"], {"target": "root.b's p95 wait under 5m"}, "no queue"),
        (["pools[cpu].max=1"], {"target": "p95 wait under soon"}, "is not a duration"),
    ],
)
def test_what_would_spoil_every_run_is_refused_before_any(vary, options, message):
    with pytest.raises(ScenarioError, match=message):
        plan(WAVES, *vary, **options)


def test_a_grid_beyond_the_budget_is_sampled_from_the_seed():
    vary = ["pools[cpu].max=1..1000000000000", "autoscaler.max_workers=1..1000000000000"]
    sample = plan(WAVES, *vary, budget=40, seeds=2).numbers
    assert len(set(sample)) == 20
    assert sample == plan(WAVES, *vary, budget=40, seeds=2).numbers
    assert sample != plan(f"{WAVES}seed: 1", *vary, budget=40, seeds=2).numbers
    assert len(plan(WAVES, *vary, target="lowest cost").numbers) == SEARCH_BUDGET


def test_shares_are_every_split_of_the_total_once():
    shares = read_shares("gpu=48:8", load_scenario("four-teams"))
    splits = [tuple(shares.at(index).values()) for index in range(shares.size)]
    assert splits == [split for split in itertools.product(range(0, 49, 8), repeat=4) if sum(split) == 48]
    assert default_shares("gpu", load_scenario("four-teams")) == (48, 8)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gpu", "is not RESOURCE=TOTAL:STEP"),
        ("gpus=8:2", "Did you mean gpu"),
        ("gpu=8:3", "cannot be shared out in steps"),
        ("gpu=0:1", "cannot be shared out in steps"),
        ("gpu[root.a]=8:2", "two queues"),
        ("gpu[root.a,root.z]=8:2", "no queue"),
    ],
)
def test_shares_that_make_no_sense_are_refused(text, message):
    with pytest.raises(ScenarioError, match=message):
        plan(RIVALS, share=text)


@pytest.mark.parametrize(
    "text",
    [
        "lowest cost with root.a's p95 wait under 5m",
        "The lowest cost with Root.A\u2019s  p95 wait below 300s.",
        "queues[root.a].wait_p95<5m",
    ],
)
def test_a_target_can_be_written_in_words_or_with_paths(text):
    target = read_target(text, parse_scenario(GANGS))
    assert (target.aim.path, target.lowest) == ("cost", True)
    assert [(each.figure.path, each.test, each.limit) for each in target.bounds] == [
        ("queues[root.a].wait_p95", "under", 300)
    ]


def test_every_queue_is_bounded_through_the_worst_where_that_is_the_same():
    text = "highest utilisation with every queue's p95 wait under 5m, each queue's cost over $1 and no preemptions"
    target = read_target(text, parse_scenario(GANGS))
    assert not target.lowest
    assert [each.figure.queue for each in target.bounds] == [WORST_QUEUE, "root.a", "root.b", None]


@pytest.mark.parametrize("queue", [None, "root.a", WORST_QUEUE])
def test_every_figure_can_be_named_in_a_target(queue):
    scenario = parse_scenario(RIVALS)
    for figure in figures_for(("gpu",), queue):
        target = read_target(f"lowest {phrase(figure)} with {phrase(figure)} at most 1", scenario)
        assert target.figures == [figure]


@pytest.mark.parametrize("preset", preset_names())
def test_each_setting_on_offer_has_its_own_name_and_a_value_that_the_scenario_takes(preset):
    scenario = load_scenario(preset)
    offered = sweepable_settings(scenario).values()
    assert len({choice.label for choice in offered}) == len(offered)

    def takes(path, value):
        try:
            return bool(with_settings(scenario, {path: value}))
        except ScenarioError:
            return False

    usual = [choice for choice in offered if not choice.rare]
    assert [each.path for each in usual if not any(takes(each.path, value) for value in each.values)] == []


def test_the_total_to_share_counts_pools_that_name_a_machine_type():
    scenario = parse_scenario("""
        pools: [{name: p, machine_type: g5.48xlarge, initial: 8}]
        scheduler: {queues: [{path: root.a}, {path: root.b}]}
        jobs: [{name: a, queue: root.a, resources: {gpu: 1}}, {name: b, queue: root.b, resources: {gpu: 1}}]
    """)
    assert default_shares("gpu", scenario)[0] == 64
