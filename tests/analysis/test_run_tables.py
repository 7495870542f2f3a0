"""A run's events and timelines as CSV."""

import csv
import io

import pytest

from engine.analysis.run_tables import table_csv
from tests.support import run_checked

RUN = run_checked("""
pools: [{name: p, resources: {cpu: 4}, max: 2, boot_time: 30s, price_per_hour: 3.6}]
autoscaler: {kind: cluster-autoscaler}
scheduler: {queues: [{path: root.org.a, max: {cpu: 6}}]}
jobs: [{name: "=cmd()", queue: root.org.a, count: 8, runtime: 1m}]
""")


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_events_are_rows_with_their_counts_and_names_stay_text():
    events = rows(table_csv(RUN, "events"))
    assert (events[0]["time"], events[0]["kind"], events[0]["count"]) == ("0", "arrival", "8")
    assert events[0]["job"] == "'=cmd()"
    assert events[0]["text"].startswith("Job =cmd() ")
    placed = [row for row in events if row["kind"] == "placement"]
    assert sum(int(row["count"]) for row in placed) == 8
    assert placed[0]["nodes"] == "p-1, p-2"


def test_the_last_row_of_each_timeline_up_to_a_time_agrees_with_the_snapshot():
    table, latest = rows(table_csv(RUN, "timelines")), {}
    assert [float(row["time"]) for row in table] == sorted(float(row["time"]) for row in table)
    for time in (0, 45, 100, RUN.duration):
        for row in (row for row in table if float(row["time"]) <= time):
            latest[row["name"], row["measure"]] = float(row["value"])
        snapshot = RUN.snapshot(time)
        assert latest["p", "booting"] == snapshot["pools"]["p"]["booting"]
        assert latest["root.org", "pending"] == snapshot["queues"]["root.org"]["pending"]
        assert latest["root.org.a", "allocated"] == snapshot["queues"]["root.org.a"]["allocated"].get("cpu", 0)
    assert latest["root.org.a", "max"] == 6
    assert latest["", "cost"] == pytest.approx(RUN.summary()["cost"])
