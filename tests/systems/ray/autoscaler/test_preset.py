"""What the ray-burst preset says about its sliders."""

from itertools import pairwise

from engine import simulate, with_settings
from engine.analysis.expectations import differences
from engine.scenario.storing.files import load_preset

PRESET = load_preset("ray-burst")


def along(path):
    """The costs and the mean waits at a slider's stops."""
    (slider,) = (each for each in PRESET.sliders if each.path == path)
    summaries = [simulate(with_settings(PRESET, {path: value})).summary() for value in slider.values]
    return [each["cost"] for each in summaries], [each["wait_mean"] for each in summaries]


def test_the_cluster_grows_to_its_max_and_shrinks_to_its_min():
    assert differences(simulate(PRESET)) == []


def test_a_higher_speed_shortens_the_wait_at_about_the_same_cost():
    costs, waits = along("autoscaler.upscaling_speed")
    assert all(faster < 0.95 * slower for slower, faster in pairwise(waits))
    assert max(costs) < 1.05 * min(costs)


def test_a_shorter_timeout_cuts_the_cost_and_lengthens_no_wait():
    costs, waits = along("autoscaler.idle_timeout")
    assert all(shorter < 0.95 * longer for shorter, longer in pairwise(costs))
    assert len(set(waits)) == 1
