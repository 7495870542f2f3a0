"""What is pointed out after a run under Kueue, and how its quotas are swept."""

import pytest

from engine import ScenarioError
from engine.analysis.expectations import check
from engine.analysis.figures import figures
from engine.analysis.findings import findings
from engine.analysis.sweeps.guarantee_shares import read_shares
from engine.analysis.sweeps.notes import plan_notes, result_notes
from engine.analysis.sweeps.sweepable_settings import sweepable_settings
from engine.analysis.sweeps.targets import WAIT, read_figure
from engine.api.sweeps import SweepChoices
from engine.scenario.checks.notes import notes
from engine.scenario.editing.paths import with_settings
from engine.scenario.storing.files import dump_scenario
from tests.analysis.sweeps.support import plan, swept
from tests.support import Mentions
from tests.systems.kueue.answers.support import MODELS, NODE, by_flavor, job, lent_out, queue, run_of, scenario_of
from tests.systems.kueue.answers.test_answers import ANY, SMALL_NODE, alone
from tests.systems.kueue.answers.test_fixes import held

GROWING = {"autoscaler": {"kind": "cluster-autoscaler"}, "pools": [NODE | {"resources": {"gpu": 2}, "max": 2}]}
TWO_MODELS = {"queues": [by_flavor("a", a100=4, t4=2), by_flavor("b", a100=4, t4=6)], **MODELS}
TWO_MODELS["jobs"] = [job("one", "a", 1), job("two", "b", 1)]

# fmt: off
FOUND = [
    ("never_admitted", ["j", "3 GPUs", "2"], held("exceeds_quota")),
    ("blocked_head", ["big", "root.a", "5s", "10m00s", "job j"], held("behind_head")),
    ("pods_not_ready", ["j", "root.a", "20s", "2 of its 3"], held("requeue_backoff")),
    ("admitted_unplaced", ["j", "1 admitted pod"], alone(pools=SMALL_NODE, pods_ready_timeout="never")),
    ("quota_beyond_nodes", ["4 GPUs", "2 GPUs", "3 GPUs"], alone(pools=SMALL_NODE)),
    ("quota_beyond_nodes", ["5 GPUs", "4 GPUs", "never"], alone({"nominal_quota": {"gpu": 5}}, **GROWING)),
    ("quota_beyond_nodes", ["t4", "20 GPUs", "model=t4", "16 GPUs"],
     {"queues": [by_flavor("a", a100=16, t4=20)], "jobs": [job("j", "a", 1)], **MODELS}),
    ("quota_not_lent", ["3 GPUs", "root.all.b", "lending limit is 1", "9m50s", "root.all.a"], held("quota_in_use", 1)),
    ("quota_not_lent", ["4 GPUs", "root.b", "no cohort"],
     alone() | {"queues": [queue("root.a", 2), queue("root.b", 4)]}),
    ("quota_not_lent", ["root.all.b", "t4", "no other queue"],
     {"queues": [by_flavor("a", a100=4), by_flavor("b", a100=0, t4=4)], "jobs": [job("j", "a", 1)], **MODELS}),
    ("below_guarantee", ["root.all.a", "nominal quota", "9m50s", "0 of its nominal quota of 4 GPUs"], lent_out()),
    ("work_lost", ["root.all.b", "8 pods", "root.all.a"], lent_out(ANY)),
]
# fmt: on


@pytest.mark.parametrize(("code", "facts", "fields"), FOUND)
def test_a_finding_gives_its_figures(code, facts, fields):
    texts = [f"{each.title}. {each.text}" for each in findings(run_of(**fields)) if each.code == code]
    assert texts == [Mentions(*facts)]


@pytest.mark.parametrize("fields", [alone(**GROWING), TWO_MODELS, lent_out(borrower={"runtime": 20})])
def test_a_run_in_which_nothing_is_amiss_has_no_finding_on_queues(fields):
    assert {each.code for each in findings(run_of(**fields))} <= {"idle_cost"}


def test_a_pod_whose_flavor_adds_the_toleration_is_not_said_to_fit_nowhere():
    flavors, pools = [{"name": "spot", "tolerations": ["spot"]}], [NODE | {"taints": ["spot"]}]
    run = run_of([by_flavor("a", spot=4)], [job("first", "a", 4), job("j", "a", 3, 5)], pools, flavors=flavors)
    assert "never_fits" not in {each.code for each in findings(run)}


def test_a_toleration_that_the_flavor_adds_counts_in_the_notes_on_a_scenario():
    def noted(**flavor):
        pools, flavors = [NODE | {"taints": ["spot"]}], [{"name": "spot", **flavor}]
        scenario = scenario_of([by_flavor("a", spot=4)], [job("j", "a", 3)], pools, flavors=flavors)
        return [each.path for each in notes(scenario)]

    assert noted() == ["pools[p]", "jobs[j].resources"]
    assert noted(tolerations=["spot"]) == []


A100 = {"label_selector": {"model": "a100"}}


@pytest.mark.parametrize(
    ("jobs", "seconds", "facts"),
    [
        ([job("first", "a", 4, **A100), job("j", "a", 1, 10, **A100)], 0, None),
        ([job("other", "b", 8, **A100), job("j", "a", 1, 10, **A100)], 590, ["0 of", "4 GPUs", "a100"]),
        ([job("other", "b", 8, **A100), job("t", "a", 5, 5), job("j", "a", 1, 10, **A100)], 590, ["0 of", "4 GPUs"]),
    ],
)
def test_time_below_the_nominal_quota_counts_only_the_flavors_that_the_waiting_pods_can_use(jobs, seconds, facts):
    run = run_of([by_flavor("a", a100=4, t4=8), by_flavor("b", a100=4 * bool(seconds))], jobs, **MODELS)
    assert figures(run)["queues"]["root.all.a"]["below_guarantee"] == seconds
    texts = [each.text for each in findings(run) if each.code == "below_guarantee"]
    assert texts == ([Mentions(*facts)] if facts else [])


@pytest.mark.parametrize(("selector", "is_found"), [({}, True), ({"model": "a100"}, False)])
def test_quota_that_is_kept_back_is_pointed_out_only_if_those_who_wait_could_use_it(selector, is_found):
    keeper = by_flavor("b", t4=4)
    keeper["flavors"][0]["lending_limit"] = {"gpu": 0}
    jobs = [job("first", "a", 2, **A100), job("j", "a", 2, 10, label_selector=selector)]
    run = run_of([by_flavor("a", a100=2, t4=0), keeper], jobs, **MODELS)
    assert ("quota_not_lent" in {each.code for each in findings(run)}) == is_found


def test_expect_checks_what_is_held_and_admitted_even_in_a_flavor_that_is_unused():
    def differences(flavors):
        figures = {"held": 0, "admitted": {"nvidia.com/gpu": 1, "cpu": 0}, "flavors": flavors}
        expect = [{"at": 5, "queues": {"root.all.a": figures}}]
        return list(map(str, check(with_settings(scenario_of(**TWO_MODELS), {"expect": expect}))))

    assert differences({"a100": {"gpu": 1}, "t4": {"gpu": 0}}) == []
    assert differences({"t4": {"gpu": 1}, "t5": {"gpu": 0}}) == [Mentions("t4", "got 0"), Mentions("t5")]


def test_a_queue_whose_admitted_pods_wait_for_a_node_is_not_said_to_be_held_below_its_quota():
    run = run_of(**alone(**GROWING | {"pools": [GROWING["pools"][0] | {"boot_time": 300}]}))
    assert figures(run)["below_guarantee"] >= 300
    assert "below_guarantee" not in {each.code for each in findings(run)}


@pytest.mark.parametrize(("admitted", "is_found"), [(4, False), (3, True)])
def test_quota_that_pods_hold_without_a_node_is_not_said_to_be_withheld(admitted, is_found):
    jobs = [job("first", "root.a", admitted), job("j", "root.a", 2, 10)]
    run = run_of([queue("root.a", 4)], jobs, [NODE | {"resources": {"gpu": 2}}])
    assert ("below_guarantee" in {each.code for each in findings(run)}) == is_found


def test_a_sweep_speaks_of_pods_and_still_reads_asks():
    scenario = scenario_of(**lent_out())
    assert {read_figure(f"{noun} not done", scenario).title for noun in ("asks", "pods")} == {"Pods not done"}
    assert not [each for each in SweepChoices(scenario).aims() if "ask" in each]


def test_time_below_the_nominal_quota_follows_changes_and_does_not_count_a_cohort_for_its_members():
    lowered = {"at": 70, "do": "set_queue", "queue": "root.all.a", "nominal_quota": {"gpu": 0}}
    run = run_of(**lent_out(borrower={"count": 6}, actions=[lowered]))
    found = figures(run)
    assert [found["queues"][path]["below_guarantee"] for path in ("root.all.a", "root.all", "root")] == [60, 0, 0]
    assert read_figure("root.all.a's time below nominal quota", run.scenario).of(found) == 60


def test_a_sweep_shares_out_nominal_quota_and_says_if_nobody_reclaims_it():
    results = swept(dump_scenario(scenario_of(**lent_out(ANY))), share="gpu=8:4")
    assert [list(each.settings.values()) for each in results.valid] == [[0, 8], [4, 4], [8, 0]]
    assert results.plan.grid.paths[0] == "scheduler.queues[root.all.a].nominal_quota.gpu"
    assert [each.rows[0].preempted_for for each in results.valid] == [(), ("root.all.a",), ("root.all.a",)]
    assert Mentions("nominal quota of root.all.b") in result_notes(results, WAIT)


def test_with_several_flavors_the_one_to_share_out_has_to_be_named():
    scenario = scenario_of(**TWO_MODELS)
    with pytest.raises(ScenarioError, match="gpu@a100"):
        read_shares("gpu=8:2", scenario)
    assert read_shares("gpu@t4=8:2", scenario).paths[1] == "scheduler.queues[root.all.b].flavors[t4].nominal_quota.gpu"
    choices = SweepChoices(scenario)
    assert list(choices.shareable_resources()) == ["gpu@a100", "gpu@t4"]
    assert choices.default_shares("gpu@t4") == ("8", "1", ["root.all.a", "root.all.b"])


def test_every_value_that_a_sweep_offers_of_kueues_settings_is_valid():
    scenario = scenario_of(**TWO_MODELS | {"queues": [each | ANY for each in TWO_MODELS["queues"]]})
    offered = {
        path: each for path, each in sweepable_settings(scenario).items() if "admission" in path or "all" in path
    }
    assert {"admission.fair_sharing", "scheduler.queues[root.all.a].flavors[t4].lending_limit.gpu"} <= offered.keys()
    assert [path for path in offered if "[root.all]" in path] == ["scheduler.queues[root.all].weight"]
    for path, setting in offered.items():
        for value in (setting.values[0], setting.values[-1]):
            with_settings(scenario, {path: value})


def test_a_sweep_says_that_weights_are_not_read_without_fair_sharing():
    weights, text = "scheduler.queues[root.all.a].weight=1,2", dump_scenario(scenario_of(**lent_out()))
    assert plan_notes(plan(text, weights)) == [Mentions("weight", "not read")]
    assert plan_notes(plan(text, weights, "admission.fair_sharing=true")) == []
