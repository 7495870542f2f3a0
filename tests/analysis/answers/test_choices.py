"""Why this node, this type, this many, this victim?"""

import pytest

from engine.analysis.answers import Explainer
from engine.notation.errors import ScenarioError
from engine.simulation.events import AskPlaced, AskPreempted, NodeDraining, NodeLaunched, NodeRemoved, NodeReserved
from tests.analysis.answers.support import job, pool, queue, ray, run_of, text
from tests.support import Mentions


def about(run, kind, nth=0, **fields):
    indexes = [
        index
        for index, event in enumerate(run.events)
        if isinstance(event, kind) and all(getattr(event, name) == value for name, value in fields.items())
    ]
    return Explainer(run).event(indexes[nth])


@pytest.mark.parametrize(
    ("node_sort", "facts"),
    [
        ("fair", ["p-2", "least used", "0%", "p-1", "higher", "25%"]),
        ("binpacking", ["p-1", "most used", "25%", "p-2", "lower", "0%"]),
    ],
)
def test_yunikorn_picks_a_node_by_its_usage(node_sort, facts):
    pools = [pool(initial=2), pool("tiny", 0.5, initial=1)]
    run = run_of(pools=pools, jobs=[job(count=2)], scheduler={"node_sort": node_sort})
    assert text(about(run, AskPlaced, 1), "this_node") == Mentions(*facts, "tiny-1", "0.5 CPUs")


def test_a_reservation_names_the_node_that_is_reserved_already():
    run = run_of(pools=[pool(initial=2)], jobs=[job("old", 2, cpu=3), job(count=2, cpu=2, at=1)])
    assert text(about(run, NodeReserved, 1), "this_node") == Mentions("p-2", "p-1", "reserved", "j")


def test_ray_is_judged_as_things_stood_for_each_ask_of_one_cycle():
    run = run_of(pools=[pool(initial=2)], jobs=[job(count=8)], scheduler={"kind": "ray"})
    losses = [text(about(run, AskPlaced, nth), "this_node") for nth in (0, 2, 7)]
    assert losses == [
        Mentions("p-1", "p-2", "ties"),
        Mentions("p-2", "p-1", "50%"),
        Mentions("p-2", "p-1", "too little"),
    ]


def test_ray_keeps_gpu_nodes_for_gpu_work():
    pools = [pool("gpu", initial=1) | {"resources": {"cpu": 4, "gpu": 1}}, pool(initial=1)]
    run = run_of(pools=pools, jobs=[job()], scheduler={"kind": "ray"})
    assert text(about(run, AskPlaced), "this_node") == Mentions("p-1", "gpu-1", "GPU nodes last")


@pytest.mark.parametrize("version", ["v2", "v1", "1.3"])
def test_a_launch_names_the_pools_that_lost_and_on_what(version):
    pools = [pool("tiny", 1), pool("small", 4), pool("large", 8), pool("capped", 16, max=0)]
    run = run_of(pools=pools, jobs=[job(count=8, cpu=2)], autoscaler=ray(version))
    assert text(about(run, NodeLaunched, pool="large"), "this_type") == Mentions(
        "large", "tiny", "1 CPU", "small", "least used resource", "2 tasks", "4 against 8", "capped", "0 nodes"
    )


def test_a_node_that_waited_in_the_queue_is_explained_as_things_stood_when_it_was_chosen():
    pools = [pool("small", 4), pool("large", 8, boot_time=600)]
    run = run_of(pools=pools, jobs=[job(count=24)], actions=[{"at": 1, "do": "cancel", "job": "j"}], autoscaler=ray())
    explanation = about(run, NodeLaunched, 2, pool="large")
    assert explanation.time == 10_000
    assert text(explanation, "this_type") == Mentions("large", "small", "scored lower", "4 tasks")


def test_this_many_gives_the_demand_and_each_limit_on_it():
    run = run_of(pools=[pool(max=12, boot_time=60)], jobs=[job(count=100)], autoscaler=ray("1.3"))
    (answer,) = (each for each in about(run, NodeLaunched, pool="p").answers if each.code == "this_many")
    assert answer.count == 5
    assert answer.text == Mentions(
        "launched 5 nodes", "pool p", "wanted 12", "holds 4", "maximum of 12", "only 5 booting"
    )


@pytest.mark.parametrize(("version", "kind"), [("v2", NodeDraining), ("v1", NodeRemoved)])
def test_a_removal_says_what_keeps_the_other_nodes(version, kind):
    run = run_of(pools=[pool(initial=3, min=2)], jobs=[job(cpu=4)], autoscaler=ray(version))
    explanation = text(about(run, kind), "this_node")
    assert explanation == Mentions("p-1", "1 task", "j")
    assert explanation == Mentions("p", "minimum of 2 nodes")


def test_a_victim_is_set_against_the_jobs_that_were_spared():
    jobs = [
        job("old", queue="root.b"),
        job("new", queue="root.b", at=1),
        job("pinned", queue="root.b", at=2, preemptible=False),
        job("vip", queue="root.b", at=3, priority=9),
        job("safe", queue="root.c", at=4),
        job(queue="root.a", at=10),
    ]
    run = run_of(pools=[pool(cpu=5, initial=1)], queues=[queue("root.a", 1), queue("root.c", 1)], jobs=jobs)
    winner, *losses = text(about(run, AskPreempted), "this_victim").split(". ")
    assert winner == Mentions("new", "newest", "p-1")
    assert losses == [
        Mentions("old", "older"),
        Mentions("pinned", "opted out"),
        Mentions("vip", "root.b", "priority"),
        Mentions("safe", "root.c", "guarantee"),
    ]


def test_a_preemption_takes_the_node_that_needs_fewest_victims():
    jobs = [
        job("small", 4, queue="root.b"),
        job("large", cpu=4, queue="root.b", at=1),
        job(cpu=4, queue="root.a", at=5),
    ]
    run = run_of(pools=[pool(initial=2)], queues=[queue("root.a", 4)], jobs=jobs, scheduler={"node_sort": "binpacking"})
    assert text(about(run, AskPreempted), "this_node") == Mentions("p-2", "p-1", "4 victims")


def test_a_lowered_max_takes_the_lowest_priority_first():
    jobs = [job("low", queue="root.a"), job("high", queue="root.a", priority=5, at=1), job(cpu=4, queue="root.a", at=2)]
    run = run_of(
        pools=[pool(initial=1)],
        queues=[queue("root.a", most=4, properties={"preemption.quota.delay": "10s"})],
        jobs=jobs,
        actions=[{"at": 5, "do": "set_queue", "queue": "root.a", "max": {"cpu": 1}}],
        scheduler={"quota_preemption": True},
    )
    assert text(about(run, AskPreempted), "this_victim") == Mentions("low", "high", "higher priority")


def test_an_event_that_the_log_lacks_is_refused():
    with pytest.raises(ScenarioError, match="Use a number from 0 to 1"):
        Explainer(run_of(pools=[pool(initial=1)])).event(2)
