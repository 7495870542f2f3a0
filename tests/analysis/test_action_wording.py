"""The feed, from which the caption is taken, and the notices tell an action by how it turned out."""

import re

import pytest

from engine import load_scenario, simulate, with_settings
from engine.analysis.feed import Kind, feed
from engine.analysis.idle_faults import idle_faults
from tests.support import Mentions, run_checked

FIXED, RAY, BY_HAND = "{kind: none}", "{kind: ray}", "{kind: vertex, mode: manual}"
REQUEST = "do: request_resources, bundles: [{resources: {cpu: 1}}]"
LIMIT = "do: set_queue, queue: root.default, max: {cpu: %s}"
DONE = re.compile(r"\bwas (cancelled|resized|made to fail|triggered|changed|cleared|restarted|stopped)|asked for")


def run_with(autoscaler, *actions, more=""):
    timed = ", ".join(f"{{at: {60 + number}s, {action}}}" for number, action in enumerate(actions))
    return run_checked(f"""
        duration: 2m
        pools: [{{name: a, resources: {{cpu: 4}}, initial: 2, max: 5, boot_time: 10m}}]
        autoscaler: {autoscaler}
        jobs: [{{name: long}}, {{name: short, runtime: 5s}}]
        actions: [{timed}]
        {more}
    """)


def actions_told(run):
    return [entry.text for entry in feed(run) if entry.kind is Kind.ACTION]


@pytest.mark.parametrize(
    ("autoscaler", "actions", "words"),
    [
        (FIXED, ["do: cancel, job: short"], "short had no running or pending pods"),
        (FIXED, ["do: scale, pool: a, to: 2"], "already had 2 nodes"),
        (
            FIXED,
            ["do: no_capacity, pool: a, lasts: 1m", "do: scale, pool: a, to: 4"],
            "not resized to 4 nodes. The cloud",
        ),
        (BY_HAND, ["do: scale, pool: a, to: 0"], "Vertex AI refused"),
        (FIXED, ["do: fail_node, node: a-19"], "was not up"),
        (FIXED, ["do: interrupt, node: a-19"], "was not up"),
        (FIXED, ["do: interrupt, node: a-1"] * 2, "already had an interruption notice"),
        (FIXED, ["do: stop_autoscaler"], "no autoscaler to stop"),
        (BY_HAND, ["do: stop_autoscaler, lasts: 5s"], "no autoscaler to stop"),
        (RAY, ["do: stop_autoscaler", "do: stop_autoscaler, lasts: 5s"], "stays down for the rest of the run"),
        (RAY, ["do: stop_autoscaler, lasts: 30s", "do: stop_autoscaler, lasts: 5s"], "until 1m30s"),
        (FIXED, ["do: restart_scheduler, lasts: 30s", "do: restart_scheduler"], "until 1m30s"),
        (RAY, [LIMIT % 1], "no queue limits"),
        (FIXED, [LIMIT % 0], "was not changed"),
        (FIXED, [REQUEST], "no autoscaler that reads it"),
        (BY_HAND, [REQUEST], "no autoscaler that reads it"),
        (RAY, ["do: request_resources, bundles: []"], "no request_resources() request"),
    ],
)
def test_an_action_that_did_not_happen_is_told_once_and_not_as_done(autoscaler, actions, words):
    run = run_with(autoscaler, *actions)
    told = actions_told(run)
    assert len(told) == len(actions)
    assert words in told[-1]
    assert not DONE.search(told[-1])
    assert sum(words in entry.text for entry in feed(run)) == 1


@pytest.mark.parametrize(
    ("autoscaler", "action"),
    [
        (FIXED, "do: cancel, job: long"),
        (FIXED, "do: scale, pool: a, to: 4"),
        (FIXED, "do: fail_node, node: a-1"),
        (FIXED, LIMIT % 1),
        (RAY, REQUEST),
        (RAY, "do: stop_autoscaler"),
    ],
)
def test_an_action_is_told_as_done_the_first_time_and_not_when_it_is_repeated(autoscaler, action):
    first, second = actions_told(run_with(autoscaler, action, action))
    assert (bool(DONE.search(first)), bool(DONE.search(second))) == (True, False)


def test_a_max_of_zero_is_told_as_lifting_the_limit():
    assert actions_told(run_with(FIXED, LIMIT % 1, LIMIT % 0))[1] == Mentions("no limit", "ignores", "0")


def test_the_vertex_preset_tells_its_refused_resize_as_refused():
    shrunk, refused, grown = actions_told(simulate(load_scenario("vertex-ceiling")))
    assert (shrunk, grown) == (
        Mentions("worker", "was resized", "6 nodes"),
        Mentions("worker", "was resized", "15 nodes"),
    )
    assert refused == Mentions("refused", "worker", "31 nodes")


@pytest.mark.parametrize(("chance", "is_idle"), [(0, True), (0.02, False), (0.1, False), (0.2, False)])
def test_a_restart_that_corrects_a_counter_had_an_effect(chance, is_idle):
    run = simulate(with_settings(load_scenario("yunikorn-2950"), {"scheduler.race_chance": chance}))
    assert any("restart_scheduler" in note.message for note in idle_faults(run)) == is_idle


@pytest.mark.parametrize(
    ("actions", "more"),
    [
        (["do: never_join, pool: a", "do: scale, pool: a, to: 3"], ""),
        (["do: scale, pool: a, to: 3"], "faults: {never_join_chance: 0.99}"),
    ],
)
def test_a_fault_that_hit_a_launch_had_an_effect_though_the_run_ends_before_the_boot(actions, more):
    assert idle_faults(run_with(FIXED, *actions, more=more)) == []


def test_a_fault_that_could_not_happen_is_given_its_true_cause():
    (note,) = idle_faults(run_with(FIXED, "do: stop_autoscaler"))
    assert "no autoscaler" in note.message
    (note,) = idle_faults(run_checked("duration: 1m\nactions: [{at: 2m, do: restart_scheduler}]"))
    assert "after the end of the run" in note.message
