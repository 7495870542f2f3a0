"""Tasks that submit tasks, and the CPUs that a waiting parent lends out."""

from engine.simulation.events import AskEnded, Outcome
from tests.support import events_of, seconds
from tests.systems.ray.scheduler.support import job, nodes_of, pool, run, starts

NESTED = "parent [nested]"
WHOLE_NODE = {"cpu": 4}


def parent(books=WHOLE_NODE, **children):
    return job("parent", 1, books, runtime=10, children={"runtime": 30, "resources": WHOLE_NODE, **children})


def finishes(result, name):
    return seconds(events_of(result, AskEnded, job=name, outcome=Outcome.COMPLETED))


def test_nested_tasks_run_on_the_lent_cpus_and_the_parents_runtime_counts_from_their_end():
    result = run([pool()], [parent(count=2)])
    assert (starts(result, NESTED), finishes(result, "parent")) == ([0, 30], [70])


def test_a_parent_that_does_not_wait_lends_nothing():
    result = run([pool()], [parent(wait=False)])
    assert (finishes(result, "parent"), starts(result, NESTED)) == ([10], [10])


def test_only_cpus_are_lent():
    both = {"cpu": 4, "licence": 1}
    result = run([pool(**both)], [parent(both, resources={"licence": 1})])
    assert (starts(result, "parent"), starts(result, NESTED)) == ([0], [])


def test_a_parent_takes_its_cpus_back_even_if_that_overbooks_the_node():
    jobs = [parent(resources={"cpu": 0}), job("borrower", 4, at=5)]
    snapshot = run([pool()], jobs).snapshot(35)
    assert snapshot["queues"]["root"]["allocated"]["cpu"] == 8


def test_a_nested_task_stays_on_its_parents_node_if_that_ties():
    jobs = [job("first", runtime=1), parent(resources={"cpu": 1})]
    result = run([pool(nodes=3)], jobs)
    assert nodes_of(result, NESTED) == nodes_of(result, "parent") == ["n-2"]


def test_cancelling_a_job_ends_its_nested_tasks():
    result = run([pool()], [parent()], actions=[{"at": 5, "do": "cancel", "job": "parent"}])
    assert {(event.time, event.outcome) for event in events_of(result, AskEnded)} == {(5000, Outcome.CANCELLED)}
    assert result.summary()["running"] == 0


def test_a_parent_that_loses_its_node_submits_its_nested_tasks_again():
    result = run([pool(nodes=2)], [parent()], actions=[{"at": 20, "do": "fail_node", "node": "n-1"}])
    assert (starts(result, NESTED), finishes(result, "parent")) == ([0, 20], [60])


def test_cpus_that_a_lost_parent_had_lent_out_are_not_lost_work():
    jobs = [parent(resources={"cpu": 4})]
    summary = run([pool(nodes=2)], jobs, actions=[{"at": 20, "do": "fail_node", "node": "n-1"}], duration=20).summary()
    assert 0 < summary["lost_hours"]["cpu"] == summary["resource_hours"]["cpu"]


def test_an_actor_is_placed_like_a_task():
    task, actor = (run([pool(nodes=2)], [job("a", 9, kind=kind)]) for kind in ("task", "actor"))
    assert nodes_of(actor, "a") == nodes_of(task, "a")
    assert actor.summary()["pending"] == 1
