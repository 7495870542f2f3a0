import pytest

from engine.simulation.events import NodeRemoved, Noted
from tests.support import events_of, run_checked, seconds


def cluster(actions, jobs="", initial=2):
    return run_checked(f"""
        duration: 1h
        pools: [{{name: n, resources: {{cpu: 2}}, initial: {initial}, boot_time: 10m, price_per_hour: 6}}]
        jobs: [{jobs}]
        actions: [{actions}]
    """)


def test_initial_nodes_are_paid_for_from_0s_and_are_not_counted_as_launched():
    snapshot = cluster("").snapshot("30m")
    assert snapshot["cost"] == 6
    assert snapshot["pools"]["n"] == {"ready": 2, "booting": 0, "draining": 0, "launched": 0, "terminated": 0}


def test_a_node_is_paid_for_while_it_boots():
    run = cluster("{at: 20m, do: scale, pool: n, to: 1}", initial=0)
    booting, ready = run.snapshots(["25m", "30m"])
    assert (booting["cost"], booting["pools"]["n"]["booting"], ready["pools"]["n"]["ready"]) == (0.5, 1, 1)
    assert run.summary()["cost"] == 4


def test_a_draining_node_counts_as_ready_and_is_paid_for_until_its_last_ask_has_gone():
    run = cluster("{at: 20m, do: scale, pool: n, to: 0}", "{name: j, grace_period: 10m}", initial=1)
    draining = run.snapshot("25m")
    assert (draining["pools"]["n"]["ready"], draining["pools"]["n"]["draining"]) == (1, 1)
    assert draining["jobs"]["j"]["running"] == 1
    assert (run.summary()["cost"], run.summary()["evicted"], run.summary()["pending"]) == (3, 1, 1)


def test_pools_are_priced_apart():
    run = run_checked("""
        duration: 90m
        pools:
          - {name: a, resources: {cpu: 1}, initial: 3, price_per_hour: 0.1}
          - {name: b, resources: {cpu: 1}, initial: 1, price_per_hour: 32.77}
    """)
    assert run.summary()["cost"] == pytest.approx(1.5 * (0.3 + 32.77))


def test_shrinking_takes_booting_nodes_first_and_then_the_emptiest():
    actions = "{at: 1m, do: scale, pool: n, to: 3}, {at: 2m, do: scale, pool: n, to: 1}"
    run = cluster(actions, "{name: j}")
    assert [event.node for event in events_of(run, NodeRemoved)] == ["n-3", "n-2"]
    assert run.snapshot()["pools"]["n"] == {"ready": 1, "booting": 0, "draining": 0, "launched": 1, "terminated": 2}


@pytest.mark.parametrize(("on_preempt", "completed"), [("requeue", 1), ("drop", 0)])
def test_a_failed_node_takes_its_asks_with_it_at_once(on_preempt, completed):
    job = f"{{name: j, runtime: 30m, grace_period: 5m, on_preempt: {on_preempt}}}"
    run = cluster("{at: 20m, do: fail_node, node: n-1}", job)
    assert seconds(events_of(run, NodeRemoved)) == [1200]
    assert run.snapshot("49m")["jobs"]["j"]["completed"] == 0
    assert [run.snapshot("50m")["jobs"]["j"][name] for name in ("completed", "evicted", "preempted")] == [
        completed,
        1,
        0,
    ]


def test_failing_a_node_that_is_not_up_changes_nothing_and_says_so():
    run = cluster("{at: 1m, do: fail_node, node: n-9}")
    assert [event.cause.node for event in events_of(run, Noted)] == ["n-9"]
    assert run.snapshot()["pools"]["n"]["ready"] == 2
