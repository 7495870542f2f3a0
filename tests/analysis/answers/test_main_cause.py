import pytest

from engine import load_scenario, simulate
from engine.analysis.answers.main_cause import main_cause
from tests.analysis.answers.support import job, pool, queue, run_of, why

AUTOSCALED = {"pools": [pool(max=2, boot_time="2m")], "autoscaler": {"kind": "cluster-autoscaler"}}
FULL = {"pools": [pool(initial=1, max=1)]}
FILLER, CLAIMANT = job("filler", 4, queue="root.b"), job(at="50s", queue="root.a")


@pytest.mark.parametrize(
    ("scenario", "code"),
    [
        (AUTOSCALED | {"jobs": [job(count=9)]}, "node_booting"),
        (AUTOSCALED | {"jobs": [job(count=30)]}, "pool_max"),
        (FULL | {"jobs": [job(count=5)]}, "no_room"),
        (FULL | {"jobs": [job(count=4, queue="root.a")], "queues": [queue("root.a", most=1)]}, "queue_max"),
        (FULL | {"jobs": [FILLER, CLAIMANT], "queues": [queue("root.a", 2)]}, "preemption_delay"),
    ],
)
def test_a_wait_is_put_down_to_what_holds_up_most_pods_or_should_have_made_room(scenario, code):
    assert main_cause(why(run_of(**scenario), "1m").answers).code == code


def test_a_node_is_put_down_to_what_keeps_its_work_from_moving_rather_than_to_that_work():
    answers = why(simulate(load_scenario("karpenter-blocked-node")), "50m", "general-1", "node").answers
    assert "PodDisruptionBudget" in main_cause(answers).text
