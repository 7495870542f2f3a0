"""The model reproduces over five minutes of contended work on the real scheduler and Job controller."""

import pytest

from engine.live.backtest.running import backtest
from tests.kubernetes_cluster.random_work import TEAMS


@pytest.fixture(scope="module")
def result(recording_of_waves):
    return backtest(recording_of_waves).result


def test_the_work_was_contended_for_five_minutes(result):
    figures = result.to_data()["figures"]
    assert result.duration >= 300
    assert figures["wait_mean"]["observed"] > 30
    assert figures["preempted"]["observed"] > 0


def test_each_namespaces_resource_hours_are_within_5_percent_and_the_mean_wait_within_10(result, capsys):
    paths = [f"queues[root.{team}].resource_hours.{name}" for team in TEAMS for name in ("gpu", "cpu", "memory")]
    hours, wait = max(map(result.error, paths), key=abs), result.error("wait_mean")
    with capsys.disabled():
        print(f"\nThe backtest's errors: resource-hours {hours:+.1%} at worst, mean wait {wait:+.1%}.")
    assert abs(hours) <= 0.05
    assert abs(wait) <= 0.10
    assert not result.is_poor


def test_a_wrong_setting_makes_it_visibly_worse(recording_of_waves, result):
    wrong = backtest(recording_of_waves, settings={"pools[gpu].nodes[gpu-1].unschedulable": True}).result
    assert wrong.error("wait_mean") > max(0.2, 2 * abs(result.error("wait_mean")))
    assert wrong.parting
