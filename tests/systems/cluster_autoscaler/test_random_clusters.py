"""On random clusters with placement rules, every pod and node is answered for."""

from hypothesis import given
from hypothesis import strategies as st

from engine.analysis.answers import Explainer
from engine.scenario.editing.paths import with_settings
from tests.kubernetes.strategies import scenarios
from tests.support import in_words, run_checked


@given(scenarios("kube-scheduler", "cluster-autoscaler", 300), st.booleans(), st.booleans(), st.integers(0, 299))
def test_every_answer_has_words(scenario, balances, per_zone, seconds):
    settings = {
        "autoscaler.balance_similar_node_groups": balances,
        "autoscaler.scale_down_unneeded_time": 30,
        "autoscaler.scale_down_delay_after_add": 0,
        **{f"pools[{pool.name}].group_per_zone": per_zone for pool in scenario.pools},
    }
    result = run_checked(with_settings(scenario, settings))
    why = Explainer(result)
    explanations = [why.job(job.name, seconds * 1000) for job in scenario.jobs]
    explanations += [why.pool(pool.name, seconds * 1000) for pool in scenario.pools]
    assert all(
        in_words(result, reason) for each in explanations for answer in each.answers for reason in answer.reasons
    )
