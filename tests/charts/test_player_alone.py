"""What the player carries when it has no server."""

import gzip
import json
import re
from base64 import b64decode

from plotly.offline import get_plotlyjs

from engine import compare, load_scenario, simulate
from engine.charts.player import alone
from engine.charts.report import REPORT_BEGINNING


def carried(run):
    packed = re.search(r'JSON.parse\(await unpack\("([^"]+)', alone.player_page(run))[1]
    data = json.loads(gzip.decompress(b64decode(packed)))
    return data | {"recording": json.loads(gzip.decompress(b64decode(data["recording"])))}


def test_each_finding_that_asks_why_has_its_answer():
    data = carried(simulate("gpu-preemption"))
    asked = {(each["subject"]["name"], each["time"]) for each in data["recording"]["findings"] if each["subject"]}
    assert asked
    assert asked <= {(each["question"]["name"], each["question"]["time"]) for each in data["answers"]}


def test_a_long_run_is_not_replayed(monkeypatch):
    monkeypatch.setattr(alone, "_MOST_EVENTS_TO_REPLAY", 10)
    data = carried(simulate("gpu-preemption"))
    assert (data["answers"], data["byReason"]) == ([], {})


def test_it_carries_no_imported_label_that_the_run_does_not_use():
    labels = {"owner-email": "kim@example.com", "disk": "hdd"}
    job = {"name": "a", "labels": labels, "label_selector": {"disk": "ssd"}, "runtime": "1m"}
    pool = {"name": "p", "resources": {"cpu": 1}, "min": 1, "max": 2, "labels": labels}
    scenario = {"pools": [pool], "jobs": [job], "imported_labels": list(labels), "duration": "20m"}
    text = json.dumps(carried(simulate(scenario | {"autoscaler": {"kind": "cluster-autoscaler"}})))
    assert "ssd" in text
    assert "owner-email" not in text
    assert "kim@" not in text


def test_a_report_of_several_runs_holds_plotly_once_and_replaces_one_from_an_earlier_release(tmp_path):
    (file := tmp_path / "report.html").write_text(f"{REPORT_BEGINNING}; style-src 'unsafe-inline'")
    compare("gpu-preemption", load_scenario("gpu-preemption", {"duration": "4m"})).report(file)
    assert file.read_text("utf-8").count("<iframe") == 2
    assert file.stat().st_size < len(get_plotlyjs()) + 1_000_000
