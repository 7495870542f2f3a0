import gzip
import json
from itertools import count

from engine import load_scenario, simulate
from engine.charts import streaming
from engine.charts.recording import record
from engine.scenario.checks.validation import to_data


def test_a_long_run_tells_its_progress_and_charts_so_far_and_ends_as_a_quick_one_does(monkeypatch):
    monkeypatch.setattr(streaming, "monotonic", count(step=0.02).__next__)
    scenario = load_scenario("three-teams")
    told = json.loads(json.dumps(list(streaming.stream_run(to_data(scenario)))))
    whole = simulate(scenario)

    shares = [each["progress"]["share"] for each in told if "progress" in each]
    assert (shares, shares[-1]) == (sorted(shares), 1)
    *partial, last = [streaming.received_recording(each["recording"]) for each in told if "recording" in each]
    so_far = [json.loads(gzip.decompress(each.packed)) for each in partial]
    assert 0 < so_far[0]["end"] < so_far[-1]["end"] <= whole.end
    assert "the run is not over" in so_far[0]["closing"]
    assert last == record(whole)
