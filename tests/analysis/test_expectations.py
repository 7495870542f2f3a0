import pytest

from engine import parse_scenario
from engine.analysis.expectations import check
from engine.notation.errors import ScenarioError
from engine.scenario.storing.files import dump_scenario

# Two asks start at once and the third waits 30m: an hour of one node, three quarters full.
SCENARIO = """
pools: [{name: n, resources: {cpu: 2, memory: 4Gi}, initial: 1, price_per_hour: 1200}]
jobs: [{name: j, count: 3, resources: {cpu: 1, memory: 1Gi}, runtime: 30m}]
expect: """


def problems(expect):
    return [str(each) for each in check(parse_scenario(SCENARIO + expect))]


@pytest.mark.parametrize(
    "bounds",
    [
        "cost: 1200",
        "cost: {max: '$1,200'}",
        "wait_p95: [29m, 30m]",
        "wait_mean: {min: 600, max: 10m}",
        "wait_max: [null, 1h]",
        "utilization: {min: 75%}",
        "resource_hours: {cpu: 1.5}",
        "queues: {Root.Default: {undone: 0, peak_demand: {memory: 3Gi}}}",
    ],
)
def test_bounds_are_inclusive_are_written_in_the_figures_own_units_and_survive_saving(bounds):
    scenario = parse_scenario(f"{SCENARIO}[{{summary: {{{bounds}}}}}]")
    assert check(scenario) == []
    assert parse_scenario(dump_scenario(scenario)) == scenario


@pytest.mark.parametrize(
    ("bounds", "problem"),
    [
        ("cost: {max: 1000}", "summary, cost: expected at most $1,000.00, got $1,200.00"),
        ("utilisation: [0.8, 1]", "summary, utilisation: expected at least 80%, got 75%"),
        ("completed: 4", "summary, completed: expected 4, got 3"),
        ("cost: {max: 1199.999}", "summary, cost: expected at most $1,200.00, got 1200"),
        ("queues: {root: {wait_max: {max: 5m}}}", "summary, queues[root].wait_max: expected at most 5m00s, got 30m00s"),
        ("queues: {root.gone: {undone: 0}}", 'summary, queues[root.gone].undone: There is no queue "root.gone".'),
        ("lost_hours: {gpu: 0}", 'summary, lost_hours.gpu: There is no resource "gpu".'),
    ],
)
def test_a_bound_that_is_broken_or_names_nothing_fails(bounds, problem):
    (found,) = problems(f"[{{summary: {{{bounds}}}}}]")
    assert found.startswith(problem)


def test_a_late_snapshot_does_not_add_to_the_summarys_cost():
    assert problems("[{at: 2h, cost: 2400}, {summary: {cost: 1200}}]") == []


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ("[{summary: {wait_95: 5m}}]", r"line 4, expect\[0\].summary.wait_95: .* Did you mean wait_p95"),
        ("[{summary: {wait_p95: {max: soon}}}]", "not a duration"),
        ("[{summary: {cost: {most: 5}}}]", "not a bound"),
        ("[{summary: {cost: }}]", "not a bound"),
        ("[{summary: {cost: [5, 1]}}]", "lower end first"),
        ("[{summary: {utilisation: {min: 60}}}]", "such as 60%"),
        ("[{summary: {resource_hours: {max: 5}}}]", "needs a resource"),
        ("[{summary: {queues: {root: 5}}}]", "Name its figures"),
        ("[{at: 1m, summary: {cost: 1}}]", "its own entry"),
        ("[{cost: 1}]", "Add at:"),
        ("[{summary: {}}]", "nothing to check"),
    ],
)
def test_a_bound_that_makes_no_sense_is_refused_with_its_remedy(expect, message):
    with pytest.raises(ScenarioError, match=message):
        problems(expect)


@pytest.mark.parametrize(("resource", "holds"), [("gpus", False), ("memory", True)])
def test_a_misspelt_resource_does_not_pass_for_one_that_nobody_uses(resource, holds):
    scenario = parse_scenario(f"""
        pools: [{{name: n, resources: {{gpu: 8}}, initial: 1}}]
        jobs: [{{name: j, count: 8, resources: {{gpu: 1}}}}]
        expect: [{{at: 1m, queues: {{root: {{allocated: {{{resource}: [0, 4]}}}}}}}}]
    """)
    assert (check(scenario) == []) == holds
