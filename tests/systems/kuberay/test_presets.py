"""The figures that the presets of Ray inside Kubernetes give in their descriptions."""

from engine import simulate, with_settings
from engine.api.sweeps import SweepChoices
from engine.scenario.storing.files import load_preset
from engine.simulation.events import AskPlaced, NodeLaunched, NodeReady, NodeRemoved
from tests.support import Mentions, events_of

RAY_TIMER, NODE_TIMER = "ray_clusters[ray].autoscaler.idle_timeout", "pools[gpu].consolidate_after"


def minutes(run, kind, **fields):
    return [round(event.time / 60_000) for event in events_of(run, kind, **fields)]


def run_with(preset, settings):
    return simulate(with_settings(preset, settings))


def test_a_cold_start_waits_for_the_head_then_a_node_then_an_image():
    preset = load_preset("kuberay-cold-start")
    run = simulate(preset)
    ray = run.children["ray"]
    assert minutes(ray, NodeReady, node="head") == [3]
    assert minutes(ray, NodeLaunched, pool="gpu") == minutes(run, NodeLaunched, pool="gpu") == [3, 3]
    assert minutes(run, NodeReady, pool="gpu") == [6, 6]
    assert minutes(ray, AskPlaced) == [10] * 8

    warm = run_with(preset, {"ray_clusters[ray].pools[gpu].min": 2})
    assert minutes(warm.children["ray"], AskPlaced) == [7] * 8
    assert not events_of(warm, NodeRemoved)
    assert f"{preset.question} {preset.description}" == Mentions("10 minutes", "3m", "two", "3m", "4m", "two", "7m")


def test_two_idle_timers_add_up():
    preset = load_preset("kuberay-idle-timers")
    run, brief = simulate(preset), run_with(preset, {RAY_TIMER: "1m", NODE_TIMER: "1m"})
    last_task = minutes(run.children["ray"], AskPlaced)[0] + 15
    assert minutes(run.children["ray"], NodeRemoved)[0] == last_task + 10
    assert minutes(run, NodeRemoved)[0] in (last_task + 20, last_task + 21)
    assert minutes(brief.children["ray"], AskPlaced) == minutes(run.children["ray"], AskPlaced)
    assert preset.description == Mentions(*(f"${each.summary()['cost']:.0f}" for each in (brief, run)))

    warm = run_with(preset, {RAY_TIMER: "40m"}).children["ray"]
    assert sorted(set(minutes(warm, AskPlaced))) == [10, 55, 105, 155]  # They are submitted at 5m, and every 50m.
    assert SweepChoices(preset).usual_settings() == [RAY_TIMER, NODE_TIMER]


def test_consolidation_restarts_a_task_unless_its_pod_is_left_alone():
    preset = load_preset("kuberay-consolidation")
    moved = simulate(preset).summary()
    lost = f"{moved['lost_hours']['cpu'] / 7 * 60:.0f} minutes"
    for remedy in ({"pools[general].consolidation_policy": "WhenEmpty"}, {"jobs[ray-cpu].do_not_disrupt": True}):
        kept = run_with(preset, remedy).summary()
        assert kept["lost_hours"]["cpu"] == 0
        assert preset.description == Mentions(lost, f"${kept['cost']:.2f}", f"${moved['cost']:.2f}")
