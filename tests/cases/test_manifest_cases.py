"""Manifests with what the real system did with them. The first document holds `expect`, and the rest are imported.

At each moment, `jobs` and `pools` give counts, as a number or an inclusive `[low, high]`. `nodes` counts the ready
nodes by a label, and `placed` counts a job's running pods by a label of their nodes. There a map gives the count for
each value, and a list gives the counts from largest to smallest, whichever value has them.
"""

import json
from collections import Counter
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from engine.cli import app
from engine.importing.files import File, import_files
from engine.scenario.storing.files import dump_scenario

CASES = sorted((Path(__file__).parent / "manifests").rglob("*.yaml"))


def wrong_counts(expected, snapshot):
    for section in ("jobs", "pools"):
        for name, counts in expected.get(section, {}).items():
            for field, wanted in counts.items():
                low, high = wanted if isinstance(wanted, list) else (wanted, wanted)
                actual = snapshot[section].get(name, {}).get(field)
                if actual is None or not low <= actual <= high:
                    yield f"{name} {field}: expected {wanted}, got {actual}"


def wrong_tallies(expected, snapshot):
    for job, by_label in [(None, expected.get("nodes", {})), *expected.get("placed", {}).items()]:
        for label, wanted in by_label.items():
            actual = Counter()
            for node in snapshot["nodes"]:
                actual[str(node["labels"].get(label))] += 1 if job is None else node["jobs"].get(job, 0)
            if not tally_holds(wanted, +actual):
                yield f"{job or 'nodes'} by {label}: expected {wanted}, got {dict(+actual)}"


def tally_holds(wanted, actual):
    if isinstance(wanted, list):
        return sorted(actual.values(), reverse=True) == wanted
    ranges = {str(value): count if isinstance(count, list) else [count, count] for value, count in wanted.items()}
    return actual.keys() <= ranges.keys() and all(low <= actual[value] <= high for value, (low, high) in ranges.items())


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_imported_manifests_do_what_the_real_system_did(case, tmp_path):
    head, _, manifests = case.read_text("utf-8").partition("\n---\n")
    moments = yaml.safe_load(head)["expect"]
    saved = tmp_path / "scenario.yaml"
    saved.write_text(dump_scenario(import_files([File(case.name, manifests.encode())]).scenario), "utf-8")
    flags = [f"--at={moment['at']}" for moment in moments] + [f"--set=duration={moments[-1]['at']}"]
    flags += ["--nodes"] if any("nodes" in moment or "placed" in moment for moment in moments) else []
    result = CliRunner().invoke(app, ["run", str(saved), "--json", *flags], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    differences = [
        f"at {expected['at']}, {line}"
        for expected, snapshot in zip(moments, json.loads(result.stdout)["snapshots"], strict=True)
        for line in (*wrong_counts(expected, snapshot), *wrong_tallies(expected, snapshot))
    ]
    assert not differences, "\n".join(differences)
