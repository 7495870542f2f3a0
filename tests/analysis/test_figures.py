import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import parse_scenario, simulate
from engine.analysis.figures import figures
from engine.scenario.model.figures import FIGURES, figure, figures_for
from tests.strategies import scenarios
from tests.support import run_checked


def figures_of(text):
    return figures(run_checked(text))


SHARED = """
    duration: 4h
    pools: [{name: n, resources: {cpu: 16, gpu: 4}, initial: 1, price_per_hour: 12}]
    scheduler: {queues: [{path: root.org.a}, {path: root.org.b}]}
    jobs:
      - {name: a, queue: root.org.a, resources: {gpu: 1}, runtime: 2h}
      - {name: b, queue: root.org.b, at: 1h, resources: {cpu: 8}, runtime: 2h}
"""


def test_a_node_is_paid_for_by_the_queues_on_it_by_dominant_share_and_is_idle_when_empty():
    found = figures_of(SHARED)
    costs = {path: queue["cost"] for path, queue in found["queues"].items()}
    assert costs == pytest.approx({"root": 36, "root.org": 36, "root.org.a": 12 + 4, "root.org.b": 8 + 12})
    assert (found["cost"], found["idle_cost"]) == pytest.approx((48, 12))


def test_utilisation_counts_each_node_by_its_fullest_resource():
    found = figures_of(SHARED)
    assert found["utilisation"] == pytest.approx((0.25 + 0.5 + 0.5 + 0) / 4)
    assert found["resource_utilisation"] == pytest.approx({"cpu": 16 / 64, "gpu": 2 / 16})


def test_utilisation_weighs_nodes_by_price():
    found = figures_of("""
        duration: 1h
        pools:
          - {name: dear, resources: {gpu: 1}, initial: 1, price_per_hour: 9}
          - {name: cheap, resources: {cpu: 1}, initial: 1, price_per_hour: 1}
        jobs: [{name: j, resources: {gpu: 1}}]
    """)
    assert found["utilisation"] == pytest.approx(0.9)


def test_booting_and_the_idle_timeout_are_idle_cost_and_each_node_churns_twice():
    found = figures_of("""
        autoscaler: {kind: ray, idle_timeout: 5m}
        pools: [{name: n, resources: {cpu: 1}, max: 2, boot_time: 1m, price_per_hour: 60}]
        jobs: [{name: j, count: 2, runtime: 10m}]
    """)
    assert found["queues"]["root.default"]["cost"] == pytest.approx(20)
    assert 2 * (1 + 5) <= found["idle_cost"] <= 2 * (1 + 5 + 10 / 60) + 1e-6  # Removal takes up to two passes.
    assert [found[name] for name in ("launched", "terminated", "node_churn", "peak_nodes")] == [2, 2, 4, 2]


def test_an_ask_that_needs_nothing_still_pays_for_the_node_that_it_keeps_up():
    found = figures_of("""
        duration: 1h
        pools: [{name: n, resources: {cpu: 1}, initial: 1, price_per_hour: 5}]
        scheduler: {kind: ray}
        jobs: [{name: parent, children: {count: 1, resources: {gpu: 1}}}]
    """)
    assert (found["idle_cost"], found["queues"]["root"]["cost"], found["utilisation"]) == pytest.approx((0, 5, 0))


def test_each_queue_has_its_own_waits_turnaround_and_demand():
    queues = figures_of("""
        duration: 100m
        pools: [{name: n, resources: {gpu: 1}, initial: 1}]
        scheduler: {queues: [{path: root.a}, {path: root.b}]}
        jobs:
          - {name: a, queue: root.a, count: 3, resources: {gpu: 1}, runtime: 4m}
          - {name: b, queue: root.b, at: 11m, resources: {gpu: 1}, runtime: 2m, repeat: {every: 30m, times: 2}}
    """)["queues"]
    spans = [f"{name}_{which}" for name in ("wait", "turnaround") for which in ("mean", "p95", "max")]
    assert [queues["root.a"][name] / 60 for name in spans] == [4, 8, 8, 12, 12, 12]
    assert [queues["root.b"][name] / 60 for name in spans] == [0.5, 1, 1, 2.5, 3, 3]
    # It wants three GPUs for 4% of the run and two for the next 4%.
    assert (queues["root.a"]["peak_demand"], queues["root.a"]["p95_demand"]) == ({"gpu": 3}, {"gpu": 2})
    assert queues["root.a"]["resource_hours"] == pytest.approx({"gpu": 12 / 60})


def guarantee(asks=2, on_preempt="requeue", more=""):
    return figures_of(f"""
        duration: 1h
        pools: [{{name: n, resources: {{gpu: 4}}, initial: 1}}]
        scheduler:
          queues: [{{path: root.a, guaranteed: {{gpu: 2}}, properties: {{preemption.delay: 1m}}}}, {{path: root.b}}]
        jobs:
          - {{name: b, queue: root.b, count: 4, resources: {{gpu: 1}}, runtime: 30m, on_preempt: {on_preempt}}}
          - {{name: a, queue: root.a, at: 5m, count: {asks}, resources: {{gpu: 1}}, runtime: 10m}}
        {more}
    """)


@pytest.mark.parametrize("asks", [1, 2])
def test_a_queue_is_below_its_guarantee_only_while_it_wants_more(asks):
    found = guarantee(asks)
    assert (found["below_guarantee"], found["queues"]["root.a"]["below_guarantee"]) == (60, 60)
    assert found["queues"]["root.b"]["below_guarantee"] == 0


def test_a_guarantee_that_is_removed_stops_counting():
    removed = "actions: [{at: 5m20s, do: set_queue, queue: root.a, guaranteed: {}}]"
    assert guarantee(more=removed)["below_guarantee"] == 20


def test_a_job_is_done_when_the_replacements_of_its_victims_are():
    found = guarantee()
    victim = found["queues"]["root.b"]
    assert (victim["preempted"], victim["work_lost"], found["undone"]) == (2, pytest.approx(2 * 6 / 60), 0)
    assert victim["turnaround_max"] == (16 + 30) * 60


def test_victims_that_are_not_replaced_are_dropped_and_their_job_is_never_done():
    victim = guarantee(on_preempt="drop")["queues"]["root.b"]
    assert (victim["dropped"], victim["undone"], victim["turnaround_max"]) == (2, 2, 3600)


def test_an_ask_that_runs_for_ever_is_undone_only_if_it_never_got_to_run():
    text = """
        duration: 10m
        pools: [{name: n, resources: {cpu: 3}, initial: 1}]
        jobs: [{name: slow, runtime: 1h}, {name: service, at: 1s, count: 5}]
    """
    assert [figures_of(text)[name] for name in ("unfinished", "dropped")] == [1 + 3, 0]
    cancelled = figures_of(f"{text}    actions: [{{at: 5m, do: cancel, job: service}}]")
    assert [cancelled[name] for name in ("unfinished", "dropped", "cancelled")] == [1, 3, 5]


def test_turnaround_counts_from_the_first_submission_of_an_application_that_restarts():
    found = figures_of("""
        pools: [{name: n, resources: {cpu: 1}, initial: 2}]
        jobs: [{name: driver, driver: true, runtime: 20m}]
        actions: [{at: 5m, do: fail_node, node: n-1}]
    """)
    assert (found["turnaround_mean"], found["restarts"], found["undone"]) == (25 * 60, 1, 0)


SYSTEMS = [("yunikorn", "none"), ("yunikorn", "karpenter"), ("yunikorn", "cluster-autoscaler"), ("ray", "ray")]


@given(st.sampled_from(SYSTEMS).flatmap(lambda systems: scenarios(*systems)))
def test_the_figures_hold_the_summary_and_their_parts_add_up(scenario):
    run = simulate(scenario)
    found = figures(run)
    assert json.loads(json.dumps(found)) == found
    assert found.items() >= run.summary().items()
    assert found["idle_cost"] + found["queues"]["root"]["cost"] == pytest.approx(found["cost"], abs=1e-6)
    assert 0 <= found["utilisation"] <= 1
    assert found["below_guarantee"] <= found["duration"]
    for name in ("undone", "wait_p95", "work_lost", "turnaround_mean"):
        assert found["queues"]["root"][name] == found[name]


def test_the_table_names_every_figure_and_each_path_finds_it_again():
    found = figures_of(SHARED)
    assert {*found, *found["queues"]["root"]} == {*FIGURES, "queues"}
    for each in [*figures_for(("cpu", "gpu")), *figures_for(("cpu", "gpu"), "root.org.a")]:
        assert figure(each.path) == each
        assert each.spell(each.of(found))
    assert figure("queues[Root.Org.A].resource_hours[nvidia.com/gpu]").of(found) == 2


@pytest.mark.parametrize(
    ("path", "written", "value", "spelt"),
    [
        ("cost", "$1,250.50", 1250.5, "$1,250.50"),
        ("wait_p95", "4m30s", 270, "4m30s"),
        ("utilization", "62%", 0.62, "62%"),
        ("preempted", 1200, 1200, "1,200"),
        ("queues[root].peak_demand.memory", "4Gi", 4 * 2**30, "4Gi"),
    ],
)
def test_figures_are_read_and_spelt_in_their_own_units(path, written, value, spelt):
    assert (figure(path).read(written), figure(path).spell(value)) == (value, spelt)


@pytest.mark.parametrize(
    ("path", "remedy"),
    [
        ("wait_95", "Did you mean wait_p95"),
        ("resource_hours", "resource_hours.gpu"),
        ("cost.gpu", "not split by resource"),
        ("queues[root.a].idle_cost", "whole run"),
        ("peak_demand.gpu", r"queues\[root\].peak_demand.gpu"),
        ("root.a.wait_p95", r"queues\[root.a\].wait_p95"),
        ("queues[root.org.c].cost", "no queue"),
        ("resource_hours.tpu", "no resource"),
    ],
)
def test_a_wrong_path_is_refused_with_its_remedy(path, remedy):
    with pytest.raises(ValueError, match=remedy):
        parse_scenario(SHARED).check_figure(figure(path))
