import pytest

from engine.importing.files import File, import_files
from engine.scenario.storing.files import load_preset, parse_scenario
from pages.widgets.splits import NO_COST, NO_WAIT
from tests.pages.support import Editor

TWO_QUEUES = parse_scenario("""
duration: 5m
pools: [{name: p, resources: {cpu: 4, memory: 16Gi}, initial: 1}]
scheduler: {queues: [{path: root.a, guaranteed: {memory: 8Gi}}, {path: root.b, guaranteed: {memory: 8Gi}}]}
jobs:
  - {name: a, queue: root.a, resources: {memory: 1Gi}}
  - {name: b, queue: root.b, resources: {memory: 1Gi}}
""")


class SweepForm(Editor):
    def run(self):
        self.app.session_state["compare-first-view"] = self.app.session_state["compare-view"] = "Sweep and recommend"
        super().run()


@pytest.fixture
def form():
    form = SweepForm("cluster", TWO_QUEUES)
    form.go("compare")
    return form


def test_an_empty_sweep_form_is_refused_only_once_it_is_run(form):
    assert not form.errors
    form.click("Run the sweep")
    assert "nothing to sweep" in form.errors[0]


@pytest.mark.parametrize("label", ["Total", "In steps of", "Limit"])
def test_memory_with_no_unit_is_refused_in_shares_and_in_a_bound(form, label):
    form.set("**What to vary**", ["=shares"])
    form.set("**Recommend the best combination**", True)
    form.set("Whose", "root.a")
    form.set("Figure", "Peak memory demand")
    form.set(label, "16")
    form.click("Run the sweep")
    assert "no unit" in form.errors[0]
    assert "sweep" not in form.app.session_state
    form.set(label, "16Gi")
    assert not form.errors


def test_replacing_stand_ins_is_offered_only_for_those_of_the_open_scenario():
    def offers():
        return [button.label for button in page.app.button].count("Replace them")

    queues = b"partitions: [{name: default, queues: [{name: root, queues: [{name: a}]}]}]"
    page = Editor("compare", import_files([File("queues.yaml", queues)]).scenario)
    page.click("pin")
    assert offers() == 1
    page.click("preset-gpu-preemption")
    assert "rest on stand-ins" in page.text
    assert offers() == 0


def test_one_click_sets_the_same_queues_under_kueue_beside_the_open_scenario():
    page = Editor("cluster", TWO_QUEUES)
    page.go("compare")
    page.click("Compare with Kueue")
    assert page.scenario.scheduler.queues[0].nominal_quota == TWO_QUEUES.scheduler.queues[0].guaranteed
    assert not [button for button in page.app.button if button.label.startswith("Compare with")]
    page.click("Start from the baseline")
    assert page.scenario == TWO_QUEUES


def test_picking_a_job_shows_its_wait_and_a_job_that_has_gone_is_forgotten():
    page = Editor("compare", "kuberay-cold-start")

    def bars():
        return next(each.proto.json for each in page.app.get("bidi_component") if "mean wait" in each.proto.json)

    job = page.input("Job").options[0]
    assert "All jobs" in bars()
    page.set("Job", job)
    assert job in bars()
    session = page.app.session_state["scenario-session"]
    session.now = type(session.now)(*[load_preset("gpu-preemption")] * 2)
    page.run()
    assert "All jobs" in bars()


def test_a_run_with_no_wait_and_no_price_says_so_in_place_of_its_bars():
    idle = parse_scenario("pools: [{name: n, resources: {cpu: 1}, min: 1}]\njobs: [{name: a, runtime: 1m}]")
    page = Editor("compare", idle)
    assert NO_WAIT in page.text
    assert NO_COST in page.text
