"""How the registered systems become part of the scenario."""

import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import ValidationError

from engine import Scenario, dump_scenario, parse_scenario
from engine.lessons import files as lessons
from engine.notation.fields import read_by
from engine.registry import titles_with
from engine.scenario.model.cluster import Autoscaler, Pool
from engine.scenario.model.queues import Scheduler
from engine.scenario.model.workload import Job
from engine.scenario.storing import files, gallery


def test_a_scenario_that_is_made_directly_is_checked_across_its_sections_and_by_its_systems():
    with pytest.raises(ValidationError, match="no job"):
        Scenario(actions=[{"at": 0, "do": "cancel", "job": "j"}])
    with pytest.raises(ValidationError, match=r"0\.5"):
        Scenario(autoscaler={"kind": "ray"}, pools=[{"name": "p", "resources": {"cpu": 0.5}}])


def test_a_dump_lists_the_systems_fields_where_format_1_has_them():
    text = """\
format: 1
pools:
- {name: p, machine_type: n1-standard-4, accelerator_count: 1, max: 2, idle_timeout: 1m, priority: 1, weight: 2}
autoscaler: {max_workers: 1, version: v1, mode: manual, scale_down_enabled: false, spot_to_spot: true}
scheduler:
  node_sort: binpacking
  queues:
  - {path: root.a}
jobs:
- {name: j, preemptible: false, grace_period: 1s, safe_to_evict: false, do_not_disrupt: true, kind: actor}
"""
    assert dump_scenario(parse_scenario(text)).split() == text.split()


@pytest.mark.parametrize(
    ("section", "field", "readers"),
    [
        (Pool, "weight", ["Karpenter"]),
        (Pool, "priority", ["Ray's autoscaler v2", "Cluster Autoscaler"]),
        (Autoscaler, "head_price_per_hour", ["Ray's autoscaler", "Ray on Vertex AI"]),
        (Scheduler, "race_chance", ["YuniKorn with YUNIKORN-2950"]),
        (Job, "kind", ["Ray's scheduler"]),
    ],
)
def test_the_systems_that_read_a_field_are_named_by_their_titles(section, field, readers):
    assert list(titles_with(read_by(section.model_fields[field]))) == readers


def test_a_preset_of_a_system_that_is_not_registered_is_left_out_of_the_gallery(tmp_path, monkeypatch):
    (tmp_path / "kept.yaml").write_text("autoscaler: {kind: ray}")
    (tmp_path / "gone.yaml").write_text("autoscaler: {kind: slurm}")
    monkeypatch.setattr(files, "_PRESETS", tmp_path)
    assert [card.name for card in gallery.shipped_cards.__wrapped__()] == ["kept"]


def test_every_shipped_lesson_is_listed_unless_its_system_is_not_registered(tmp_path, monkeypatch):
    assert len(lessons.shipped_names()) == len(list(lessons._FOLDER.glob("*.yaml")))
    (tmp_path / "0-kept.yaml").write_text(lessons.shipped_text("basics"))
    (tmp_path / "1-gone.yaml").write_text(lessons.shipped_text("vertex").replace("kind: vertex", "kind: slurm"))
    monkeypatch.setattr(lessons, "_FOLDER", tmp_path)
    assert lessons.shipped_names.__wrapped__() == ["kept"]


def test_a_run_loads_only_the_settings_of_the_systems_that_it_does_not_use():
    code = "import sys, engine; engine.simulate(engine.load_scenario('gpu-preemption')); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2], text=True).split()
    parts = {tuple(name.split(".")[2:4]) for name in loaded if name.startswith("engine.systems.")}
    assert {part[0] for part in parts if part[1:] not in ((), ("settings",))} == {"yunikorn"}
