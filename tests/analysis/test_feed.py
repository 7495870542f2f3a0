import subprocess
import sys
from collections import Counter

import pytest

from engine import load_scenario, preset_names, simulate
from engine.analysis.feed import Kind, feed, opening
from engine.scenario.model.children import child_with_pods
from engine.simulation.action_outcomes import outcome_of
from engine.simulation.causes import PodsTerminating, StartedUp
from engine.simulation.events import (
    AskEnded,
    AskPreempted,
    AsksHeld,
    AsksSubmitted,
    ChildClusterEvent,
    NodeReady,
    Noted,
    WorkloadAdmitted,
    WorkloadEvicted,
    WorkloadQueued,
)
from tests.analysis.waves import WAVES
from tests.support import Mentions, run_checked


def texts(run, seconds):
    return [entry.text for entry in feed(run) if entry.time == seconds * 1000]


@pytest.fixture(scope="module")
def preemption():
    return run_checked(WAVES)


def test_like_events_of_one_instant_are_one_entry(preemption):
    assert texts(preemption, 0) == [
        Mentions("started", "30 nodes", "gpu"),
        Mentions("filler", "submitted", "600 pods", "root.b"),
        Mentions("300 pods", "filler", "placed", "30 nodes"),
    ]


def test_interleaved_events_are_grouped_too(preemption):
    reserved, preempted = [entry for entry in feed(preemption) if entry.time == 90_000]
    assert reserved.events[0] < preempted.events[0] < reserved.events[-1]
    assert reserved.text == Mentions("30 nodes", "reserved", "owner", "because")
    assert preempted.text == Mentions("30 pods", "filler", "root.b", "preempted", "owner", "root.a", "because")
    assert (preempted.kind, preempted.queue, preempted.job) == (Kind.PREEMPTION, "root.b", "filler")


def test_a_replacement_is_told_with_the_ask_that_it_replaces(preemption):
    assert texts(preemption, 120)[0] == Mentions("30 pods", "filler", "preempted", "requeued")
    assert not any("submitted" in text for text in texts(preemption, 120))


@pytest.mark.parametrize("preset", preset_names())
def test_every_event_is_told_once_at_its_own_time(preset):
    run = simulate(load_scenario(preset))
    entries = feed(run)
    told = Counter(index for entry in entries for index in entry.events)
    assert set(told.values()) == {1}
    views = run.children.values()
    told_inside = {view.positions[index] for view in views for entry in feed(view) for index in entry.events}
    admitted = {(each.time, each.workload) for each in run.events if isinstance(each, WorkloadAdmitted)}
    preempted = {(each.time, each.cause) for each in run.events if isinstance(each, AskPreempted)}
    for index, event in enumerate(run.events):
        folded = isinstance(event, AsksSubmitted) and event.requeued
        folded |= isinstance(event, NodeReady) and index < opening(run.events)
        folded |= any(outcome_of(event, following) for following in run.events[index + 1 : index + 2])
        folded |= isinstance(event, AsksHeld)
        folded |= isinstance(event, WorkloadQueued) and (event.time, event.workload) in admitted
        folded |= isinstance(event, WorkloadEvicted) and (event.time, event.cause) in preempted
        folded |= isinstance(event, ChildClusterEvent) and index not in told_inside
        # A worker's entry tells what happens to its pod.
        change = event.cause if isinstance(event, Noted) else event
        is_of_a_pod = isinstance(change, AsksSubmitted | AskEnded | StartedUp | PodsTerminating)
        may_fold = is_of_a_pod and child_with_pods(run.scenario, change.job)
        assert (index in told) != folded or (may_fold and not folded)
    assert all(run.events[entry.position - 1].time == entry.time for entry in entries)
    assert [entry.events[0] for entry in entries] == sorted(entry.events[0] for entry in entries)


def test_an_action_is_followed_by_its_effects():
    run = run_checked("""
        pools: [{name: a, resources: {cpu: 2}, initial: 1, boot_time: 5s}]
        jobs: [{name: j, count: 2, on_preempt: drop}]
        actions: [{at: 10s, do: fail_node, node: a-1}, {at: 20s, do: scale, pool: a, to: 3}]
    """)
    assert texts(run, 10)[0] == Mentions("a-1", "fail")
    assert texts(run, 10)[-2:] == [Mentions("2 pods", "j", "evicted", "dropped"), Mentions("a-1", "removed")]
    resized, added, ready = feed(run)[-3:]
    assert (resized.kind, resized.pool) == (Kind.ACTION, "a")
    assert (added.kind, added.text) == (Kind.SCALING, Mentions("3 nodes", "pool a", "launched", "by hand", "3 nodes"))
    assert (ready.time, ready.text) == (25_000, Mentions("3 nodes", "pool a", "ready"))


def test_a_cause_that_is_not_the_same_for_all_is_said_to_be_the_first():
    run = run_checked("""
        pools: [{name: a, resources: {cpu: 2}}]
        actions: [{at: 1s, do: scale, pool: a, to: 1}, {at: 1s, do: scale, pool: a, to: 3}]
    """)
    assert Mentions("3 nodes", "the first", "by hand", "1 node") in [entry.text for entry in feed(run)]


def test_notes_that_differ_only_in_their_count_are_added_up():
    run = run_checked("""
        duration: 1m
        pools: [{name: a, resources: {cpu: 1}, initial: 3, max: 3}]
        autoscaler: {kind: cluster-autoscaler}
        jobs: [{name: j, count: 3}]
        actions: [{at: 10s, do: fail_node, node: a-1}, {at: 10s, do: fail_node, node: a-2}]
    """)
    (note,) = [entry for entry in feed(run) if "unschedulable" in entry.text]
    assert note.text == Mentions("2 pods", "j")
    assert (note.kind, note.job, note.queue) == (Kind.NOTE, "j", "root.default")


def test_nested_tasks_are_told_as_a_job_of_their_own():
    run = run_checked("""
        pools: [{name: a, resources: {cpu: 4}, initial: 1}]
        scheduler: {kind: ray}
        jobs: [{name: j, count: 2, runtime: 10s, children: {count: 1, runtime: 20s}}]
    """)
    entries = feed(run)
    assert Mentions("2 tasks", "j", "released CPUs", "nested") in [entry.text for entry in entries]
    assert len({entry.job for entry in entries if entry.kind is Kind.ARRIVAL}) == 2


def test_a_run_in_which_nothing_happens_has_no_entries():
    assert feed(run_checked("name: Empty")) == []


def test_the_feed_loads_no_pandas():
    code = "import sys, engine.analysis.feed; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_fault_that_is_caused_in_a_pool_is_filed_under_that_pool():
    run = run_checked("""
        duration: 1m
        pools: [{name: a, resources: {cpu: 1}, initial: 1, spot: true}]
        actions: [{at: 1s, do: no_capacity, pool: a, lasts: 1m}, {at: 2s, do: never_join, pool: a},
                  {at: 3s, do: interrupt, node: a-1}]
    """)
    assert [entry.pool for entry in feed(run) if entry.kind == "action"] == ["a"] * 3
