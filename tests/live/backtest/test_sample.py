"""The shipped recording, the command, the page, and what a scenario remembers."""

import gzip
import json
import re
import time

import pytest
from typer.testing import CliRunner

from engine.analysis.backtested import backtest_sentence
from engine.cli import app
from engine.live.backtest.running import backtest
from engine.live.shipped import shipped_recording
from engine.scenario.editing.paths import with_settings
from engine.scenario.editing.unused_labels import without_unused_labels
from engine.scenario.storing.files import dump_scenario, load_preset, parse_scenario
from tests.pages.support import Editor

SAMPLE = shipped_recording("sample-recording")
WRONG = "pools[gpu].nodes[gpu-1].unschedulable"


@pytest.fixture(scope="module")
def done():
    return backtest(SAMPLE)


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_the_sample_is_labelled_and_names_no_machine(done):
    assert "made up" in done.scenario.description
    assert not re.search(rb"https?:|/tmp|/home|\d+\.\d+\.\d+\.\d+", gzip.decompress(SAMPLE.read_bytes()))


def test_the_model_reproduces_the_sample_and_a_wrong_setting_does_not(done):
    hours = [each.share for each in done.result.errors if each.name == "resource_hours"]
    assert max(map(abs, hours)) < 0.05
    assert abs(done.result.error("wait_mean")) < 0.1
    wrong = backtest(SAMPLE, settings={WRONG: True}).result
    assert (done.result.is_poor, wrong.is_poor) == (False, True)
    assert wrong.error("wait_mean") > 0.4
    assert "poorly" in wrong.sentence


def test_the_sentence_gives_the_time_and_the_errors_rounded_up():
    record = {"duration": "7d", "cost": -0.031, "node_hours": 0.02, "wait_p95": 0.11}
    scenario = parse_scenario(json.dumps({"backtest": record}))
    assert (
        backtest_sentence(scenario)
        == "This model reproduced 7 days of this cluster within 4% on cost and 11% on p95 wait."
    )
    assert "a queue's use" in backtest_sentence(with_settings(scenario, {"backtest.queue_use": 0.3}))
    assert "not been backtested" in backtest_sentence(load_preset("ray-burst"))


def test_a_change_is_noticed_but_saving_sharing_and_renaming_are_none(done):
    same = [parse_scenario(dump_scenario(done.scenario)), without_unused_labels(done.scenario)]
    same.append(with_settings(done.scenario, {"name": "Ours", "seed": 2}))
    assert {backtest_sentence(each) for each in same} == {done.result.sentence}
    after = backtest_sentence(with_settings(done.scenario, {"pools[gpu].initial": 5}))
    assert "its pools" in after
    assert "This model reproduced" not in after


def test_comparisons_sweeps_and_reports_show_the_saved_backtest(done, tmp_path):
    saved, page, sentence = tmp_path / "tested.yaml", tmp_path / "report.html", done.result.sentence
    assert json.loads(command("backtest", "sample-recording", "-o", saved, "--json").stdout) == done.result.to_data()
    runs = json.loads(command("compare", saved, "--with", "pools[gpu].initial=5", "--json").stdout)["runs"]
    assert [each["backtest"] == sentence for each in runs] == [True, False]
    assert (
        json.loads(command("sweep", saved, "--vary", "pools[gpu].initial=4", "--json").stdout)["backtest"] == sentence
    )
    command("report", saved, "-o", page)
    assert sentence in page.read_text()
    assert command("backtest", "sample-recording", "-o", page).exit_code == 2
    assert command("backtest", "sample-recording", "-o", saved).exit_code == 0
    saved.write_text(saved.read_text().replace("name: gpu\n", "name: gpu\n  boot_time: 7s\n", 1))
    assert "was edited" in command("backtest", "sample-recording", "-o", saved).stderr


class Tab(Editor):
    def run(self):
        self.app.session_state["compare-first-view"] = self.app.session_state["compare-view"] = "Backtest"
        super().run()


def test_the_tab_gets_the_same_result_from_a_worker(done):
    tab = Tab("cluster", load_preset("ray-burst"))
    tab.go("compare")
    tab.click("Run the backtest")
    task, deadline = tab.app.session_state["backtest-started"].task, time.monotonic() + 300
    while task.is_active and time.monotonic() < deadline:
        time.sleep(0.05)
    tab.run()
    assert tab.app.success[0].value.replace("\\", "") == done.result.sentence
