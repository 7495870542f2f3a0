"""Actors that use no CPU, detached actors, and tasks inside placement groups."""

import random

import pytest
import yaml

from engine.analysis.answers import Explainer
from engine.notation.errors import ScenarioError
from engine.run import simulate
from engine.scenario.storing.files import parse_scenario
from engine.simulation.ledger import Ledger
from tests.support import run_checked

FIXED = "duration: 1h\nscheduler: {kind: ray}\npools: [{name: n, resources: {cpu: 4}, initial: 1}]\n"
SCALING = "duration: 1h\nautoscaler: {kind: ray}\npools: [{name: n, resources: {cpu: 4}, max: 9, boot_time: 1m}]\n"
GROUP = "{name: g, count: 2, placement_group: PACK}"


def at(text, minutes):
    simulation, time = run_checked(text), minutes * 60_000
    ledger = Ledger(parse_scenario(text))
    for event in (each for each in simulation.events if each.time <= time):
        ledger.apply(event)
    snapshot = ledger.snapshot(time)
    jobs = {name: {key: n for key, n in job.figures().items() if n} for name, job in ledger.jobs.items()}
    return jobs, snapshot["pools"]["n"]["ready"], snapshot["queues"]["root"]["allocated"]["cpu"]


def codes(text, job, minutes):
    return [each.code for each in Explainer(simulate(parse_scenario(text))).job(job, minutes * 60_000).answers]


def test_actors_that_hold_no_cpu_start_on_a_full_node():
    jobs, _, cpus = at(FIXED + "jobs: [{name: t, count: 4}, {name: a, at: 1m, count: 9, holds_cpus: false}]", 2)
    assert (jobs["a"], cpus) == ({"running": 9}, 4)


def test_actors_that_hold_no_cpu_leave_it_to_tasks_and_give_nothing_back_when_they_end():
    text = FIXED + "jobs: [{name: a, count: 9, holds_cpus: false, runtime: 2m}, {name: t, count: 5}]"
    assert at(text, 1)[0]["t"] == at(text, 3)[0]["t"] == {"running": 4, "pending": 1}


def test_the_autoscaler_counts_a_cpu_for_each_such_actor_and_keeps_only_the_node_that_they_run_on():
    text = SCALING + "jobs: [{name: a, count: 8, holds_cpus: false}]"
    assert "node_booting" in codes(text, "a", 0.5)
    assert at(text, 3) == ({"a": {"running": 8}}, 2, 0)
    assert at(text, 30)[1] == 1


@pytest.mark.parametrize(("detached", "after"), [("true", {"running": 1}), ("false", {"cancelled": 1})])
def test_only_a_detached_actor_outlives_the_job_that_created_it(detached, after):
    job = f"{{name: j, children: {{wait: false, detached: {detached}}}}}"
    jobs, nodes, _ = at(SCALING + f"jobs: [{job}]\nactions: [{{at: 5m, do: cancel, job: j}}]", 30)
    assert (jobs["j [nested]"], nodes) == (after, after.get("running", 0))


@pytest.mark.parametrize(("detached", "restarted"), [("true", 0), ("false", 1)])
def test_a_detached_actor_runs_on_when_its_driver_is_lost(detached, restarted):
    text = (
        "duration: 1h\nscheduler: {kind: ray}\npools: [{name: n, resources: {cpu: 1}, initial: 3}]\n"
        f"jobs: [{{name: d, application: x, driver: true}}, {{name: a, application: x, detached: {detached}}}]\n"
        "actions: [{at: 1m, do: fail_node, node: n-1}]"
    )
    assert at(text, 2)[0]["a"].get("restarted", 0) == restarted


def test_tasks_in_a_group_use_only_its_bundles_and_draw_no_node():
    text = SCALING + f"jobs: [{GROUP}, {{name: t, in_group: g, count: 20, resources: {{cpu: 0.5}}, runtime: 5m}}]"
    assert codes(text, "t", 0.5) == ["group_not_ready"]
    assert codes(text, "t", 7) == ["bundles_full"]
    assert at(text, 7) == ({"g": {"running": 2}, "t": {"running": 4, "pending": 12, "completed": 4}}, 1, 2)


def test_removing_a_group_cancels_its_running_pending_and_later_tasks():
    tasks = "{name: t, in_group: g, count: 3}, {name: late, in_group: g, at: 5m}"
    jobs, _, _ = at(FIXED + f"jobs: [{GROUP}, {tasks}]\nactions: [{{at: 1m, do: cancel, job: g}}]", 6)
    assert (jobs["t"], jobs["late"]) == ({"cancelled": 3}, {"cancelled": 1})


def test_tasks_follow_their_bundles_to_a_new_node():
    text = SCALING + f"jobs: [{GROUP}, {{name: t, in_group: g, count: 2, runtime: 9m}}]\n"
    assert at(text + "actions: [{at: 3m, do: fail_node, node: n-1}]", 20)[0]["t"] == {"evicted": 2, "completed": 2}


def test_each_submission_of_an_application_has_its_own_group():
    shared = "application: x, repeat: {every: 1m, times: 2}"
    text = FIXED + f"jobs: [{{name: g, placement_group: PACK, {shared}}}, {{name: t, in_group: g, count: 2, {shared}}}]"
    assert at(text, 2)[0]["t"] == {"running": 2, "pending": 2}


@pytest.mark.parametrize(
    "parents",
    [
        "{name: p, count: 4, placement_group: PACK, runtime: 1m, CHILDREN}",
        "{name: g, count: 4, placement_group: PACK}, {name: p, count: 4, in_group: g, runtime: 1m, CHILDREN}",
    ],
)
def test_a_waiting_task_gives_its_cpus_to_its_bundle_so_only_nested_tasks_inside_the_group_run(parents):
    outside, inside = (
        FIXED + f"jobs: [{parents.replace('CHILDREN', f'children: {{count: 3, runtime: 1m, in_group: {each}}}')}]"
        for each in ("false", "true")
    )
    assert at(outside, 30)[0]["p [nested]"] == {"pending": 12}
    assert "bundle_keeps_cpus" in codes(outside, "p", 30)
    assert at(inside, 0.5)[0]["p [nested]"] == {"running": 4, "pending": 8}
    assert at(inside, 30)[0]["p"] == {"completed": 4}


@pytest.mark.parametrize(
    ("job", "path"),
    [
        ("in_group: h", "in_group"),
        ("in_group: g, resources: {cpu: 2}", "in_group"),
        ("in_group: g, placement_group: PACK", "in_group"),
        ("children: {in_group: true}", "children.in_group"),
        ("in_group: g, children: {in_group: true, resources: {gpu: 1}}", "children.in_group"),
        ("placement_group: PACK, holds_cpus: false", "holds_cpus"),
    ],
)
def test_what_ray_would_refuse_is_refused(job, path):
    with pytest.raises(ScenarioError) as refusal:
        parse_scenario(FIXED + f"jobs: [{GROUP}, {{name: t, {job}}}]")
    assert [each.path for each in refusal.value.problems] == [f"jobs[t].{path}"]


def random_scenario(seed):
    draw = random.Random(seed)

    def work(name, **fields):
        sizes = {"count": draw.randint(1, 4), "resources": {"cpu": draw.choice([0.5, 1])}}
        return {"name": name, "at": draw.choice([0, 60, 300]), "runtime": draw.choice([30, 200, 900])} | sizes | fields

    def nested(can_be_inside):
        flags = {key: draw.random() < 0.4 for key in ("wait", "detached")}
        inside = can_be_inside and draw.random() < 0.5
        return draw.choice([None, {"count": 2, "resources": {"cpu": 0.5}, "runtime": 50, "in_group": inside} | flags])

    jobs = [
        work(
            "g",
            placement_group=draw.choice(["PACK", "SPREAD"]),
            resources={"cpu": 2},
            grace_period=draw.choice([0, 20]),
        ),
        work("own", placement_group="PACK", children=nested(True)),
        work("inside", in_group="g", children=nested(True), holds_cpus=draw.random() < 0.7),
        work("outside", children=nested(False), holds_cpus=draw.random() < 0.5),
    ]
    blows = [{"do": "fail_node", "node": "n-1"}, {"do": "scale", "pool": "n", "to": 1}, {"do": "cancel", "job": "g"}]
    actions = [each | {"at": draw.randrange(25)} for each in blows if draw.random() < 0.4]
    return SCALING.replace("1h", "3h").replace("max: 9", "max: 30") + yaml.safe_dump({"jobs": jobs, "actions": actions})


@pytest.mark.parametrize("seed", range(25))
def test_whatever_befalls_their_nodes_and_groups_no_task_is_left_waiting_or_running(seed):
    jobs, _, cpus = at(random_scenario(seed), 180)
    assert ([name for name, job in jobs.items() if job.keys() & {"pending", "running"}], cpus) == ([], 0)
