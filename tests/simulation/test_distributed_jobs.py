"""Jobs that stop as a whole, and checkpoints."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import simulate
from engine.analysis.answers import Explainer
from engine.analysis.feed import feed
from engine.analysis.figures import figures
from engine.analysis.fixes import find_fixes
from engine.scenario.checks.validation import from_data
from engine.simulation.causes import RendezvousTimedOut
from engine.simulation.events import AskEnded, AskPlaced, Noted, Outcome
from tests.support import Mentions, events_of, run_checked, seconds

HOUR = 3600


def training(job="", *, nodes=3, actions="{at: 50m, do: fail_node, node: gpu-1}", whole=True, more=""):
    return run_checked(f"""
        pools: [{{name: gpu, resources: {{gpu: 1}}, initial: {nodes}}}]
        jobs: [{{name: ddp, count: 2, resources: {{gpu: 1}}, runtime: 1h, stops_as_a_whole: {whole}, {job}}}]
        actions: [{actions}]
        {more}
    """)


def lost_minutes(run):
    return round(run.summary()["lost_hours"]["gpu"] * 60, 6)


def counts(run, *names):
    return [run.summary()[name] for name in names]


def told(run):
    return "\n".join(entry.text for entry in feed(run))


@pytest.mark.parametrize(
    ("job", "more"),
    [
        ("", ""),
        ("gang: true", ""),
        ("", "scheduler: {kind: ray}"),
        ("placement_group: STRICT_SPREAD", "scheduler: {kind: ray}"),
    ],
)
def test_losing_one_ask_restarts_them_all(job, more):
    run = training(job, more=more)
    assert counts(run, "evicted", "restarted", "restarts", "completed") == [1, 1, 1, 2]
    assert (run.duration, lost_minutes(run)) == (110 * 60, 100)
    assert figures(run)["turnaround_max"] == 110 * 60
    assert "from the beginning" in told(run)


def test_only_the_work_since_the_last_checkpoint_is_lost():
    run = training("checkpoint_every: 15m")
    assert (run.duration, lost_minutes(run)) == (65 * 60, 10)
    assert "last checkpoint" in told(run)


def test_a_job_that_does_not_stop_as_a_whole_resumes_the_one_ask_from_its_checkpoint():
    run = training("checkpoint_every: 15m", whole=False)
    assert seconds(events_of(run, AskEnded, outcome=Outcome.COMPLETED)) == [HOUR, 65 * 60]
    assert (lost_minutes(run), counts(run, "restarts")) == (5, [0])


def test_checkpoints_add_up_over_several_losses():
    failures = "{at: 20m, do: fail_node, node: gpu-1}, {at: 40m, do: fail_node, node: gpu-2}"
    run = training("checkpoint_every: 15m", nodes=4, actions=failures)
    assert (run.duration, lost_minutes(run)) == (70 * 60, 20)


def test_a_rank_that_restarts_first_holds_its_room_and_does_no_work():
    run = training(nodes=2, actions="{at: 50m, do: fail_node, node: gpu-1}, {at: 3h, do: scale, pool: gpu, to: 2}")
    assert run.snapshot("2h")["jobs"]["ddp"]["running"] == 1
    assert seconds(events_of(run, AskEnded, outcome=Outcome.COMPLETED)) == [4 * HOUR] * 2
    assert lost_minutes(run) == 100
    assert "1 of its 2" in told(run)


def test_ranks_that_can_never_all_run_do_not_keep_a_run_going():
    run = training(nodes=2)
    assert (run.duration, counts(run, "completed", "running", "pending")) == (50 * 60, [0, 1, 1])


def test_a_dropped_job_ends_as_a_whole_and_all_its_work_is_lost():
    run = training("on_preempt: drop")
    assert (counts(run, "cancelled", "restarts", "completed"), lost_minutes(run)) == ([1, 0, 0], 100)
    assert figures(run)["dropped"] == 2


def test_other_submissions_of_a_repeat_run_on():
    run = training("repeat: {every: 10m, times: 2}", nodes=5)
    assert seconds(events_of(run, AskEnded, outcome=Outcome.COMPLETED)) == [70 * 60] * 2 + [110 * 60] * 2


def test_a_spot_interruption_stops_the_job_when_the_node_goes():
    run = training(actions="{at: 10m, do: interrupt, node: gpu-1}")
    assert (run.duration, lost_minutes(run)) == (72 * 60, 24)


def test_every_ask_on_a_failed_node_counts_as_evicted():
    run = run_checked("""
        pools: [{name: gpu, resources: {gpu: 2}, initial: 3}]
        scheduler: {node_sort: binpacking}
        jobs: [{name: ddp, count: 4, resources: {gpu: 1}, runtime: 1h, stops_as_a_whole: true}]
        actions: [{at: 10m, do: fail_node, node: gpu-1}]
    """)
    assert counts(run, "evicted", "restarted", "restarts", "completed") == [2, 2, 1, 4]


def test_the_job_works_on_through_a_victims_grace_period():
    run = run_checked("""
        pools: [{name: gpu, resources: {gpu: 1}, initial: 2}]
        scheduler: {queues: [{path: root.a}, {path: root.b, guaranteed: {gpu: 1}}]}
        jobs:
          - {name: ddp, queue: root.a, count: 2, resources: {gpu: 1}, runtime: 1h, gang: true, grace_period: 1m,
             stops_as_a_whole: true, checkpoint_every: 10m}
          - {name: owner, queue: root.b, at: 9m, resources: {gpu: 1}, runtime: 5m}
    """)
    assert [run.snapshot(at)["jobs"]["ddp"]["running"] for at in ("10m", "11m")] == [2, 0]
    assert (run.duration, lost_minutes(run)) == ((15.5 + 50) * 60, 1)


def test_the_jobs_of_one_application_wait_for_each_other_and_stop_together():
    run = run_checked("""
        pools: [{name: gpu, resources: {gpu: 1}, initial: 4}]
        jobs:
          - {name: master, application: a, resources: {gpu: 1}, runtime: 1h, stops_as_a_whole: true}
          - {name: worker, application: a, at: 5m, count: 2, resources: {gpu: 1}, runtime: 1h, stops_as_a_whole: true}
        actions: [{at: 15m, do: fail_node, node: gpu-2}]
    """)
    assert seconds(events_of(run, AskEnded, outcome=Outcome.COMPLETED)) == [80 * 60] * 3
    assert lost_minutes(run) == 30


def test_executors_resume_from_their_checkpoints_when_their_driver_is_lost():
    run = run_checked("""
        pools: [{name: small, resources: {cpu: 1}, initial: 2}, {name: gpu, resources: {gpu: 1}, initial: 2}]
        jobs:
          - {name: driver, application: a, driver: true, runtime: 1h}
          - {name: long, application: a, resources: {gpu: 1}, runtime: 1h, checkpoint_every: 20m}
          - {name: short, application: a, resources: {gpu: 1}, runtime: 25m, checkpoint_every: 20m}
        actions: [{at: 30m, do: fail_node, node: small-1}]
    """)
    done = {event.job: event.time / 60_000 for event in events_of(run, AskEnded, outcome=Outcome.COMPLETED)}
    assert (done, lost_minutes(run)) == ({"driver": 90, "long": 70, "short": 35}, 15)


def rivals(job="", *, nodes="resources: {cpu: 1}, initial: 4", parent=""):
    return run_checked(f"""
        pools: [{{name: n, {nodes}}}]
        scheduler: {{queues: [{{path: root.p, {parent}}}, {{path: root.p.a}}, {{path: root.p.b}}]}}
        jobs:
          - {{name: a, queue: root.p.a, count: 4, runtime: 1h, stops_as_a_whole: true, {job}}}
          - {{name: b, queue: root.p.b, count: 4, runtime: 1h, stops_as_a_whole: true, {job}}}
    """)


def timeouts(run):
    return [event for event in events_of(run, Noted) if isinstance(event.cause, RendezvousTimedOut)]


SHORTAGES = [{}, {"nodes": "resources: {cpu: 16}, initial: 1", "parent": "max: {cpu: 4}"}]


@pytest.mark.parametrize("shortage", SHORTAGES)
def test_jobs_that_each_hold_what_the_other_lacks_wait_and_are_told_who_holds_the_room(shortage):
    run = rivals(**shortage)
    assert counts(run, "completed", "running", "pending", "restarts") == [0, 4, 4, 0]
    explanation = Explainer(run).job("a", 0)
    (answer,) = (each for each in explanation.answers if each.code == "half_started")
    assert sorted((each.job, each.running, each.ranks) for each in answer.reason.holders) == [("a", 2, 4), ("b", 2, 4)]
    fixes = find_fixes(run, explanation)[explanation.answers.index(answer)].fixes
    assert any("rendezvous_timeout=10m" in fix.flags for fix in fixes)


@pytest.mark.parametrize("shortage", SHORTAGES)
def test_the_job_whose_rendezvous_times_out_first_frees_its_room_and_comes_back(shortage):
    run = rivals("rendezvous_timeout: 10m", **shortage)
    (timeout,) = timeouts(run)
    assert (seconds([timeout]), run.duration, counts(run, "completed", "restarts")) == ([600], 130 * 60, [8, 1])
    assert "rendezvous timeout of 10m" in Explainer(run).job(timeout.cause.job, 630_000).headline


def test_a_job_that_is_never_whole_backs_off_up_to_an_hour():
    run = training("rendezvous_timeout: 10m", nodes=1, actions="", more="duration: 6h")
    assert [event.cause.backoff / 60 for event in timeouts(run)][:8] == [1, 2, 4, 8, 16, 32, 60, 60]
    assert (seconds(timeouts(run))[:3], lost_minutes(run)) == ([600, 1260, 1980], 0)


def test_with_no_duration_such_a_job_ends_the_run_with_a_note_on_its_timeouts():
    job = {"name": "wide", "count": 2, "runtime": "1h", "stops_as_a_whole": True, "rendezvous_timeout": "10m"}
    run = simulate(from_data({"pools": [{"name": "n", "resources": {"cpu": 1}, "initial": 1}], "jobs": [job]}))
    assert (run.stopped_early, run.duration) == (False, 1980)
    assert "timing out" in run.stop_notice


def test_why_tells_of_a_restart_of_the_whole_job():
    headline = Explainer(training(nodes=2)).job("ddp", 50 * 60_000).headline
    assert headline == Mentions("once", "50m", "ddp", "lost one")


@pytest.mark.parametrize("scheduler", ["yunikorn", "ray"])
def test_a_congested_trace_with_rows_on_several_nodes_gets_done(scheduler):
    draw = random.Random(1)
    jobs = [
        {"name": f"j{number}", "queue": f"root.{draw.choice('abc')}", "count": draw.choice([1, 2, 4, 6])}
        | {"at": draw.randint(0, 10 * HOUR), "runtime": draw.randint(600, 3 * HOUR), "stops_as_a_whole": True}
        | {"gang": True, "placement_group": "PACK", "rendezvous_timeout": "10m"}
        for number in range(60)
    ]
    queues = [{"path": f"root.{name}"} for name in "abc"]
    pools = [{"name": "n", "resources": {"cpu": 1}, "initial": 16}]
    run = simulate(from_data({"pools": pools, "scheduler": {"kind": scheduler, "queues": queues}, "jobs": jobs}))
    assert counts(run, "completed") == [sum(job["count"] for job in jobs)]
    assert run.duration < 2 * sum(job["count"] * job["runtime"] for job in jobs) / 16


JOB = st.fixed_dictionaries(
    {
        "queue": st.sampled_from(["root.a", "root.b"]),
        "at": st.integers(0, 900),
        "count": st.integers(1, 4),
        "runtime": st.integers(1, 2000),
        "stops_as_a_whole": st.booleans(),
        "checkpoint_every": st.sampled_from([None, 70, 300]),
        "grace_period": st.sampled_from([0, 30]),
        "gang": st.booleans(),
        "rendezvous_timeout": st.just("10m"),
    }
)


@pytest.mark.parametrize("scheduler", ["yunikorn", "ray"])
@given(st.lists(JOB, min_size=1, max_size=4), st.lists(st.integers(0, 2000), max_size=3))
def test_all_work_gets_done_and_what_ranks_did_is_their_runtime_and_what_they_lost(scheduler, jobs, failures):
    common = {"resources": {"gpu": 1}, "rendezvous_timeout": "10m"}  # Without one, half-started jobs can deadlock.
    data = {
        "pools": [{"name": "gpu", "resources": {"gpu": 1}, "initial": 4 + len(failures)}],
        "scheduler": {"kind": scheduler, "queues": [{"path": "root.a", "guaranteed": {"gpu": 2}}, {"path": "root.b"}]},
        "jobs": [job | common | {"name": f"j{number}"} for number, job in enumerate(jobs)],
        "actions": [{"at": at, "do": "fail_node", "node": f"gpu-{number}"} for number, at in enumerate(failures, 1)],
    }
    run = run_checked(from_data(data))
    assert run.summary()["completed"] == sum(job["count"] for job in jobs)
    worked = sum(_ticks_worked(run, job) for job in run.scenario.jobs) / 1000
    useful = sum(job["count"] * job["runtime"] for job in jobs)
    assert worked == pytest.approx(useful + run.summary()["lost_hours"]["gpu"] * HOUR)


def _ticks_worked(run, job):
    """From the log alone: a job that stops as a whole works only while all its asks run."""
    worked = running = since = 0
    for event in events_of(run, (AskPlaced, AskEnded), job=job.name, placeholder=False):
        if running == job.count or not job.stops_as_a_whole:
            worked += running * (event.time - since)
        running, since = running + (1 if isinstance(event, AskPlaced) else -bool(event.node)), event.time
    return worked
