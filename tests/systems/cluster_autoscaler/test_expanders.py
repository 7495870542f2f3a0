import pytest

from tests.systems.cluster_autoscaler.support import launched, run

# For 6 pods of 2 cores and 2Gi:   nodes  pods  idle CPU  idle memory
#   snug                             3     6       0          0
#   huge                             1     6      5/8        5/8
#   capped                           1     4       0         1/2
#   favourite                        2     6      1/4        1/4
POOLS = """
duration: 5s
pools:
  - {name: snug, resources: {cpu: 4, memory: 4Gi}}
  - {name: huge, resources: {cpu: 32, memory: 32Gi}}
  - {name: capped, resources: {cpu: 8, memory: 16Gi}, max: 1}
  - {name: favourite, resources: {cpu: 8, memory: 8Gi}, priority: 7}
jobs: [{name: j, count: 6, resources: {cpu: 2, memory: 2Gi}}]
"""


def choice(text, **settings):
    first = launched(run(text, **settings))[0]
    return first.pool, first.cause.expander


def winners(expander):
    return {choice(f"seed: {seed}{POOLS}", expander=expander) for seed in range(20)}


def test_the_default_is_least_waste():
    assert choice(POOLS) == ("snug", "least-waste")


@pytest.mark.parametrize(
    ("chain", "pool", "settled_by"),
    [
        ("priority", "favourite", "priority"),
        ("priority,least-waste", "favourite", "priority"),
        ("most-pods,least-nodes", "huge", "least-nodes"),
        ("least-nodes,most-pods", "huge", "most-pods"),
        ("least-nodes,least-waste", "capped", "least-waste"),
    ],
)
def test_each_expander_breaks_the_ties_of_the_one_before(chain, pool, settled_by):
    assert choice(POOLS, expander=chain) == (pool, settled_by)


@pytest.mark.parametrize(
    ("chain", "tied"),
    [
        ("random", ["snug", "huge", "capped", "favourite"]),
        ("random,priority", ["snug", "huge", "capped", "favourite"]),
        ("most-pods", ["snug", "huge", "favourite"]),
        ("least-nodes", ["huge", "capped"]),
    ],
)
def test_a_tie_that_is_left_is_drawn_from_the_seed(chain, tied):
    assert winners(chain) == {(pool, "random") for pool in tied}


def test_least_waste_adds_the_idle_shares_of_cpu_and_memory():
    # 0 + 7/8 loses to 1/5 + 0, although it leaves less CPU idle.
    assert choice("""
        pools:
          - {name: exact-cpu, resources: {cpu: 4, memory: 32Gi}}
          - {name: balanced, resources: {cpu: 5, memory: 4Gi}}
        jobs: [{name: j, resources: {cpu: 4, memory: 4Gi}}]
    """) == ("balanced", "least-waste")


def test_least_waste_takes_no_notice_of_idle_gpus():
    assert choice("""
        pools:
          - {name: plain, resources: {cpu: 8}}
          - {name: gpu, resources: {cpu: 4, gpu: 8}}
        jobs: [{name: j, resources: {cpu: 4}}]
    """) == ("gpu", "least-waste")


@pytest.mark.parametrize(("others", "pool"), [(0, "small"), (20, "small"), (21, "large")])
def test_price_prefers_larger_nodes_in_a_larger_cluster(others, pool):
    # Both cost $0.40. Up to 20 nodes the preferred size is 4 cores or less; from 21 it is 8, which large matches.
    # At 20: small scores 1 x 0.40 and large 2 x 0.40. At 21: small scores 1.93 x 0.40 and large 1 x 0.40.
    text = f"""
        duration: 5s
        pools:
          - {{name: other, resources: {{disk: 1}}, min: {others}}}
          - {{name: small, resources: {{cpu: 4}}, price_per_hour: 0.2}}
          - {{name: large, resources: {{cpu: 8}}, price_per_hour: 0.4}}
        jobs: [{{name: j, count: 8}}]
    """
    assert choice(text, expander="price") == (pool, "price")


def test_price_keeps_plain_pods_off_gpu_nodes_and_buys_the_cheaper_gpus():
    pools = """
        pools:
          - {name: plain, resources: {cpu: 8}, price_per_hour: 5}
          - {name: one-gpu, resources: {cpu: 8, gpu: 1}, price_per_hour: 1}
          - {name: four-gpus, resources: {cpu: 32, gpu: 4}, price_per_hour: 3}
    """.rstrip()
    for job, pool in [
        ("count: 8", "plain"),
        ("count: 2, resources: {gpu: 1}", "one-gpu"),
        ("count: 4, resources: {gpu: 1}", "four-gpus"),
    ]:
        assert choice(f"{pools}\n        jobs: [{{name: j, {job}}}]", expander="price") == (pool, "price")
