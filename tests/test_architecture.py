"""What import-linter cannot see: that general code never asks which system it has, and that a system can be deleted."""

import ast
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engine import load_scenario, preset_names
from engine.registry import policies_by_section, systems

ROOT = Path(__file__).parents[1]
POLICIES = [policy for policies in policies_by_section().values() for policy in policies.values()]
SYSTEM_NAMES = {
    *(policy.kind for policy in POLICIES if policy.package),
    *(f"{section}:{policy.kind}" for policy in POLICIES for section in policies_by_section()),
    *(variant for policy in POLICIES for variant in policy.variants),
}


def general_code():
    files = [ROOT / "app.py", *ROOT.glob("engine/**/*.py"), *ROOT.glob("pages/**/*.py")]
    return [file for file in files if {"systems", "registry"}.isdisjoint(file.relative_to(ROOT).parts)]


def lines_that_ask_which_system(source):
    def is_a_chosen_kind(node):
        return ast.unparse(node).endswith(
            ("autoscaler.kind", "scheduler.kind", "placement.kind", "admission.kind", "scheduler_kind")
        )

    def asks(node):
        if isinstance(node, ast.Compare) and is_a_chosen_kind(node.left):
            return any(isinstance(each, ast.Constant) and each.value for each in ast.walk(node.comparators[0]))
        return isinstance(node, ast.Constant) and node.value in SYSTEM_NAMES

    return sorted({node.lineno for node in ast.walk(ast.parse(source)) if asks(node)})


@pytest.mark.parametrize(
    "source", ['kind == "yunikorn"', '{"karpenter": 1}[kind]', 's.autoscaler.kind != "none"', '"ray:v2" in traits']
)
def test_each_way_of_asking_for_a_system_is_noticed(source):
    assert lines_that_ask_which_system(source) == [1]


def test_no_code_outside_the_systems_and_the_registry_asks_which_system_it_has():
    found = {str(file.relative_to(ROOT)): lines_that_ask_which_system(file.read_text()) for file in general_code()}
    assert {file: lines for file, lines in found.items() if lines} == {}


def test_the_registry_lists_every_folder_of_a_system():
    folders = {file.parent.name for file in ROOT.glob("engine/systems/*/__init__.py")}
    assert {system.package.rpartition(".")[2] for system in systems()} == folders


USE_EVERY_PRESET = """
from streamlit.testing.v1 import AppTest
from engine import ScenarioError, load_scenario, preset_names, simulate
from engine.analysis.answers import Explainer

for name in preset_names():
    try:
        run = simulate(load_scenario(name))
    except ScenarioError:
        continue
    Explainer(run).job(run.scenario.jobs[0].name, run.end // 2)
    print(name)
for page in ("cluster", "queues", "workload", "files", "lessons"):
    assert not AppTest.from_file("app.py", default_timeout=60).switch_page(f"pages/{page}.py").run().exception, page
"""


@pytest.mark.parametrize(("folder", "kind"), [("vertex", "vertex"), ("cluster_autoscaler", "cluster-autoscaler")])
def test_without_a_system_and_its_line_in_the_registry_the_other_presets_and_the_pages_run(tmp_path, folder, kind):
    for name in ("engine", "pages", "data"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "app.py", tmp_path)
    shutil.rmtree(tmp_path / "engine/systems" / folder)
    registry = tmp_path / "engine/registry/__init__.py"
    registry.write_text(registry.read_text().replace(f'    "{folder}",\n', ""))

    done = subprocess.run([sys.executable, "-c", USE_EVERY_PRESET], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == [name for name in preset_names() if load_scenario(name).autoscaler.kind != kind]
