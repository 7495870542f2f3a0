import base64
import gzip
import json
from itertools import accumulate, count

import pytest

from engine import load_scenario, simulate
from engine.analysis.timelines import Timelines
from engine.charts import chart, streaming
from engine.charts.recording import record
from engine.scenario.checks.validation import to_data


def unpacked(text):
    return json.loads(gzip.decompress(base64.b64decode(text)))


def streamed(scenario):
    """What the worker tells, and the run that it then holds."""
    told, stream = [], streaming.stream_run(to_data(scenario))
    while True:
        try:
            told.append(json.loads(json.dumps(next(stream))))
        except StopIteration as stop:
            return told, stop.value


@pytest.mark.parametrize("preset", ["three-teams", "kuberay-cold-start"])
def test_a_long_run_tells_its_progress_and_charts_so_far_and_adds_up_to_a_quick_ones_recording(monkeypatch, preset):
    monkeypatch.setattr(streaming, "monotonic", count(step=0.02).__next__)
    monkeypatch.setattr(chart, "SPANS", 5)
    scenario = load_scenario(preset)
    (told, run), whole = streamed(scenario), simulate(scenario)

    shares = [each["progress"]["share"] for each in told if "progress" in each]
    assert (shares, shares[-1]) == (sorted(shares), 1)
    *so_far, last = [unpacked(each["recording"]) for each in told if "recording" in each]
    assert 0 < so_far[0]["end"] <= so_far[-1]["end"] < whole.end
    assert "the run is not over" in so_far[0]["closing"]
    assert not any(last[name] for name in ("findings", "details"))
    while last["lacks"]:
        (addition,) = streaming.stream_addition(run, last["lacks"].pop())
        parts = unpacked(addition["packed"])
        last |= parts | {"events": last["events"] | parts.get("events", {})}
    assert last == json.loads(gzip.decompress(record(whole).packed))


def test_a_line_that_was_thinned_has_its_every_change_among_the_details(monkeypatch):
    monkeypatch.setattr(chart, "SPANS", 5)
    run = simulate(load_scenario("three-teams"))
    recording = json.loads(gzip.decompress(record(run).packed))
    pending = recording["charts"]["pending"]
    trace = pending["figure"]["data"][0]
    detail = recording["details"][trace["detail"]["y"]]
    whole = Timelines(run).pending(pending["keys"][trace["meta"]["key"]]["members"])
    assert len(trace["x"]) < len(whole)
    assert {time / 1000: asks for time, asks in zip(accumulate(detail["time"]), detail["value"], strict=True)} == dict(
        whole
    )
