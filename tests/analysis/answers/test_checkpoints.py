from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np
import pytest
from hypothesis import Phase, given, settings

from engine import load_scenario, preset_names, simulate
from engine.analysis.answers import Explainer, replay
from engine.analysis.fixes.why_panel import explain, for_the_panel
from engine.run import Run, build
from engine.scenario.checks.validation import from_data
from engine.scenario.editing.paths import with_settings
from engine.simulation import checkpoints
from engine.simulation.checkpoints import Checkpoint, CheckpointKeeper
from engine.simulation.copying import Saved
from tests.simulation.test_fault_properties import troubled
from tests.simulation.test_properties import any_scenario
from tests.systems.kuberay.test_properties import stacks
from tests.systems.kueue.test_general_properties import any_scenario as under_kueue


def with_checkpoints(scenario, how_many):
    """The run with checkpoints, and the same without."""
    plain, simulation, kept = simulate(scenario), build(scenario), []
    for number in range(how_many):
        while simulation.step(until=plain.end * number // how_many):
            pass
        kept.append(Checkpoint.of(simulation))
    simulation.run()
    run = Run(simulation)
    run.checkpoints = kept
    return run, plain


def check_copies_go_on_as_the_run_did(run):
    for checkpoint in run.checkpoints:
        copy = checkpoint.resume(run.events)
        copy.run()
        assert Run(copy).events == run.events


def check_answers_are_those_of_a_replay_from_0s(run, plain):
    explainer, kept = Explainer(run), run.checkpoints
    subjects = [("queue", "root"), ("pool", run.scenario.pools[0].name), ("event", "")]
    subjects += [("cluster", name) for name in run.children]
    for position in (len(run.events) * 2 // 3, len(run.events) // 3):
        for kind, name in subjects:
            question = {"kind": kind, "name": name, "time": run.events[position].time, "position": position}
            ours, theirs = (for_the_panel(explain(each, question), "pod") for each in (explainer, Explainer(plain)))
            assert ours == theirs
    assert run.checkpoints is kept


@pytest.mark.parametrize("preset", preset_names())
def test_a_copy_of_every_preset_goes_on_as_the_run_did(preset):
    run, plain = with_checkpoints(load_scenario(preset), 2)
    assert run.events == plain.events
    run.checkpoints = run.checkpoints[1:]
    check_copies_go_on_as_the_run_did(run)


@pytest.mark.parametrize("preset", ["kuberay-consolidation", "kueue-lending", "zone-spread", "gpu-preemption"])
def test_answers_from_checkpoints_are_those_of_a_replay_from_0s(preset):
    check_answers_are_those_of_a_replay_from_0s(*with_checkpoints(load_scenario(preset), 8))


@settings(max_examples=15, phases=[Phase.generate])
@given(any_scenario.flatmap(troubled) | under_kueue | stacks().map(from_data))
def test_copies_of_any_run_go_on_as_it_did(scenario):
    check_copies_go_on_as_the_run_did(with_checkpoints(scenario, 3)[0])


def test_going_back_begins_at_the_nearest_checkpoint(monkeypatch):
    run, _ = with_checkpoints(load_scenario("gpu-preemption"), 4)
    monkeypatch.setattr(replay, "build", None)
    later = replay.replay_to(run, run.end - 1)
    assert replay.replay_to(run, run.end, later) is later
    assert replay.replay_to(run, run.end // 2, later).now == run.end // 2


def test_a_copy_that_goes_another_way_is_not_trusted():
    run, plain = with_checkpoints(load_scenario("gpu-preemption"), 1)
    other, _ = with_checkpoints(with_settings(run.scenario, {"jobs[0].count": 1, "jobs[1].count": 1}), 1)
    run.checkpoints = [replace(run.checkpoints[0], saved=other.checkpoints[0].saved)]
    assert Explainer(run).queue("root", run.end // 2) == Explainer(plain).queue("root", run.end // 2)


def test_checkpoints_are_thinned_to_stay_within_their_memory(monkeypatch):
    simulation = build(load_scenario("gpu-preemption"))
    most = 5 * len(Checkpoint.of(simulation).saved.content)
    monkeypatch.setattr(checkpoints, "_MOST_BYTES", most)
    monkeypatch.setattr(checkpoints, "thread_time", count().__next__)
    keeper = CheckpointKeeper()
    for _ in range(200):
        keeper.offer(simulation)
    assert 3 <= len(keeper.kept) <= 5


class Link:
    def __init__(self, following):
        self.following = following


def test_a_copy_keeps_what_its_parts_share_and_shares_nothing_with_the_original():
    def counter():
        total = 0

        def add():
            nonlocal total
            total += 1

        return add, lambda: total

    table, registry, serials, chain = np.zeros((2, 3)), cache(lambda name: [name]), count(5), None
    for _ in range(3000):
        chain = Link(chain)
    original = (*counter(), table, table[:, 1], registry, registry("a"), serials, chain)
    add, total, whole, column, own_registry, entry, own_serials, _ = Saved.of(original).copy()
    add()
    column[:] = 7
    assert (total(), original[1]()) == (1, 0)
    assert (whole.tolist(), table.any()) == ([[0, 7, 0]] * 2, False)
    assert own_registry("a") is entry is not registry("a")
    assert (next(own_serials), next(serials)) == (5, 5)
