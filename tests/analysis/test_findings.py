import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import load_scenario, simulate
from engine.analysis.findings import findings
from tests.strategies import scenarios
from tests.support import Mentions, run_checked


def found(text, code):
    return [each for each in findings(run_checked(text)) if each.code == code]


def test_a_cluster_that_is_busy_and_serves_everybody_has_no_findings():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 2}, initial: 1, price_per_hour: 1}]
        jobs: [{name: j, count: 4, runtime: 5m}]
    """)
    assert findings(run) == []


def contended(policy="default", delay="30s", on_preempt="requeue"):
    return f"""
        duration: 1h
        pools: [{{name: n, resources: {{gpu: 4}}, initial: 1}}]
        scheduler:
          queues:
            - {{path: root, properties: {{preemption.delay: {delay}}}}}
            - {{path: root.a, guaranteed: {{gpu: 2}}}}
            - {{path: root.b, properties: {{preemption.policy: {policy}}}}}
        jobs:
          - {{name: b, queue: root.b, count: 4, resources: {{gpu: 1}}, on_preempt: {on_preempt}}}
          - {{name: a, queue: root.a, at: 14m30s, count: 2, resources: {{gpu: 1}}}}
    """


@pytest.mark.parametrize("delay", ["30s", "20m"])
def test_waiting_out_the_preemption_delay_is_no_finding(delay):
    assert found(contended(delay=delay), "below_guarantee") == []


def test_a_guarantee_that_never_arrives_is_linked_to_when_it_became_overdue():
    (finding,) = found(contended(policy="disabled"), "below_guarantee")
    assert (finding.queue, finding.moment) == ("root.a", "15m30s")
    assert finding.title == Mentions("root.a", "guarantee", "45m30s")
    assert finding.text == Mentions("14m30s", "the end of the run", "0", "2 GPUs")


def test_lost_work_names_the_victim_the_claimant_and_the_hours():
    (finding,) = found(contended(), "work_lost")
    assert (finding.title, finding.moment) == (Mentions("root.b", "0.5 GPU-hours", "preemption"), "15m00s")
    assert finding.text == Mentions("2 pods", "preempted", "root.a")


def test_work_lost_with_a_node_is_not_blamed_on_preemption():
    text = """
        pools: [{name: n, resources: {cpu: 1}, initial: 2}]
        jobs: [{name: j, runtime: 2h}]
        actions: [{at: 1h, do: fail_node, node: n-1}]
    """
    (finding,) = found(text, "work_lost")
    assert (finding.title, finding.moment) == (Mentions("root.default", "1 CPU-hour", "evictions"), "1h00m")


@pytest.mark.parametrize("autoscaler", ["none", "ray", "vertex", "karpenter", "cluster-autoscaler"])
def test_asks_that_fit_no_node_are_one_finding_from_the_first_arrival(autoscaler):
    text = f"""
        autoscaler: {{kind: {autoscaler}}}
        pools: [{{name: n, resources: {{cpu: 4}}, min: 1, max: 2}}]
        jobs:
          - {{name: late, at: 3m, count: 2, resources: {{cpu: 5}}}}
          - {{name: early, at: 2m, resources: {{cpu: 5}}}}
          - {{name: crowded, count: 30}}
    """
    (finding,) = found(text, "never_fits")
    assert (finding.title, finding.job, finding.moment) == (Mentions("3", "late and early"), "early", "2m00s")
    assert "only 4 CPUs" in finding.text


@pytest.mark.parametrize(
    ("rest", "job", "words"),
    [
        (
            "scheduler: {queues: [{path: root.default, max: {cpu: 2}}]}",
            "resources: {cpu: 3}",
            "root.default has a limit of 2 CPUs",
        ),
        ("autoscaler: {kind: ray}", "count: 9, placement_group: PACK", "8 of its 9 bundles"),
        ("autoscaler: {kind: ray}", "count: 3, placement_group: STRICT_SPREAD", "2 of its 3 bundles"),
        ("autoscaler: {kind: ray}", "count: 5, placement_group: STRICT_PACK", "all 5 bundles"),
        ("", "resources: {gpu: 1}", "Only pool empty could hold"),
    ],
)
def test_an_ask_can_also_be_too_large_for_its_queue_its_group_or_every_pool_that_has_nodes(rest, job, words):
    text = f"""
        pools: [{{name: n, resources: {{cpu: 4}}, initial: 1, max: 2}}, {{name: empty, resources: {{gpu: 1}}, max: 0}}]
        jobs: [{{name: j, {job}}}]
        {rest}
    """
    (finding,) = found(text, "never_fits")
    assert words in finding.text


def test_an_ask_whose_queue_max_is_raised_later_is_not_said_to_fit_never():
    text = """
        duration: 2m
        pools: [{name: n, resources: {cpu: 4}, initial: 1}]
        scheduler: {queues: [{path: root.a, max: {cpu: 2}}]}
        jobs: [{name: first, count: 4}, {name: j, queue: root.a, resources: {cpu: 3}}]
        actions: [{at: 1m, do: set_queue, queue: root.a, max: {cpu: 4}}]
    """
    assert found(text, "never_fits") == []


def test_rejected_work_is_told_with_its_cause():
    text = """
        pools: [{name: n, resources: {cpu: 4}, initial: 1}]
        scheduler: {queues: [{path: root.a, max: {cpu: 2}}]}
        jobs: [{name: gang, queue: root.a, at: 1m, count: 3, gang: true}]
    """
    (finding,) = findings(run_checked(text))[:1]
    assert (finding.title, finding.moment) == (Mentions("3 pods", "gang", "rejected"), "1m00s")
    assert finding.text == Mentions("3 CPUs", "root.a", "limit", "2 CPUs")


@pytest.mark.parametrize(("price", "amount"), [(6, "$15.00"), (0, "2.5 node-hours")])
def test_idle_nodes_are_told_in_money_or_else_in_hours_and_linked_to_when_most_were_idle(price, amount):
    text = f"""
        duration: 1h
        pools: [{{name: n, resources: {{cpu: 1}}, initial: 3, price_per_hour: {price}}}]
        jobs: [{{name: j, count: 3, runtime: 10m}}]
    """
    (finding,) = found(text, "idle_cost")
    assert (finding.title, finding.pool, finding.moment) == (Mentions(amount), "n", "10m00s")
    assert "83%" in finding.text


def test_an_idle_head_is_no_finding():
    text = """
        duration: 1h
        autoscaler: {kind: ray, head_price_per_hour: 5}
        pools: [{name: n, resources: {cpu: 1}, min: 1, price_per_hour: 1}]
        jobs: [{name: j}]
    """
    assert found(text, "idle_cost") == []


@pytest.mark.parametrize(("timeout", "loops"), [("30s", 1), ("5m", 0)])
def test_an_idle_timeout_shorter_than_the_gaps_in_the_work_makes_a_loop(timeout, loops):
    text = f"""
        autoscaler: {{kind: ray, idle_timeout: {timeout}}}
        pools: [{{name: n, resources: {{cpu: 1}}, max: 2, boot_time: 30s}}]
        jobs: [{{name: j, count: 2, runtime: 1m, repeat: {{every: 4m, times: 5}}}}]
    """
    titles = [each.title for each in found(text, "relaunch_loop")]
    assert titles == [Mentions("Pool n", "4 times")] * loops


@pytest.mark.parametrize("autoscaler", ["ray", "karpenter", "cluster-autoscaler"])
def test_nodes_that_never_join_and_are_replaced_make_a_loop(autoscaler):
    text = f"""
        duration: 4h
        autoscaler: {{kind: {autoscaler}}}
        actions: [{{at: 0s, do: never_join, pool: n, count: 3}}]
        pools: [{{name: n, resources: {{cpu: 4}}, max: 1, boot_time: 30s}}]
        jobs: [{{name: j, resources: {{cpu: 4}}}}]
    """
    (finding,) = found(text, "relaunch_loop")
    assert finding.text == Mentions("ever finished", "of the removed nodes")


def test_resizing_by_hand_is_no_loop():
    sizes = ", ".join(f"{{at: {minute}m, do: scale, pool: n, to: {minute % 2}}}" for minute in range(1, 10))
    assert found(f"{{pools: [{{name: n, resources: {{cpu: 1}}}}], actions: [{sizes}]}}", "relaunch_loop") == []


def test_a_counter_that_is_wrong_is_linked_to_a_moment_that_shows_it():
    run = simulate(load_scenario("yunikorn-2950"))
    finding = findings(run)[0]
    queue = run.snapshot(finding.time / 1000)["queues"][finding.queue]
    excess = queue["reported"]["cpu"] - queue["allocated"]["cpu"]
    assert finding.code == "phantom_usage"
    assert f"reported {excess} CPUs" in finding.title
    cured = simulate(load_scenario("yunikorn-2950", {"scheduler.bugs": []}))
    assert "phantom_usage" not in [each.code for each in findings(cured)]


def test_only_the_worst_five_of_a_kind_are_listed():
    jobs = ", ".join(f"{{name: j{size}, count: {size}, resources: {{cpu: {size}}}}}" for size in range(2, 10))
    listed = found(f"{{pools: [{{name: n, resources: {{cpu: 1}}, min: 1}}], jobs: [{jobs}]}}", "never_fits")
    assert [each.job for each in listed] == ["j9", "j8", "j7", "j6", "j5"]
    assert listed[-1].text == Mentions("3 more")


SYSTEMS = [("yunikorn", "none"), ("yunikorn", "karpenter"), ("yunikorn", "cluster-autoscaler"), ("ray", "ray")]


@given(st.sampled_from(SYSTEMS).flatmap(lambda systems: scenarios(*systems)))
def test_every_finding_has_a_moment_in_the_run_and_what_never_fits_is_pending_then(scenario):
    run = simulate(scenario)
    for finding in findings(run):
        assert 0 <= finding.time <= run.end
        assert finding.text.endswith(".")
        if finding.code in ("never_fits", "below_guarantee") and not scenario.actions:
            queue = run.snapshot(finding.time / 1000)["queues"][finding.queue]
            assert queue["pending"] + queue["cancelled"] + queue["restarted"]


def test_a_failed_job_a_refusal_by_a_quota_and_a_stuck_pod_are_each_found():
    run = run_checked("""
        duration: 5m
        scheduler: {kind: kube-scheduler}
        pools: [{name: p, resources: {cpu: 3}, initial: 1}]
        resource_quotas: [{name: small, namespace: team, hard: {pods: 1}}]
        jobs:
          - {name: broken, stuck: ImagePullBackOff, priority: 9}
          - {name: web, namespace: team, controller: Deployment, count: 2, priority: 9}
          - {name: train, controller: Job, backoff_limit: 0, runtime: 1h}
          - {name: urgent, at: 1m, priority: 5}
    """)
    found = {each.code: each for each in findings(run)}
    assert (found["job_failed"].job, found["job_failed"].text) == ("train", Mentions("backoff limit of 0"))
    assert (found["not_created"].job, found["not_created"].text) == ("web", Mentions("team/small"))
    assert (found["stuck"].job, found["stuck"].text) == ("broken", Mentions("ImagePullBackOff"))
