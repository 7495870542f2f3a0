"""The engine's entry points for the dashboard."""

import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_pages_import_exactly_the_names_that_the_entry_points_offer():
    imported = {
        (node.module, alias.name)
        for path in [ROOT / "app.py", *ROOT.glob("pages/**/*.py")]
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and not node.level and node.module.split(".")[0] == "engine"
        for alias in node.names
    }
    modules = [f"engine.api.{path.stem}" for path in ROOT.glob("engine/api/[a-z]*.py")]
    assert imported == {(module, name) for module in modules for name in import_module(module).__all__}


@pytest.mark.parametrize(
    ("widget", "unneeded"),
    [
        ("shell", {"pandas", "engine.analysis", "engine.importing", "engine.api.forms"}),
        ("simulate.page", {"jinja2", "engine.importing", "engine.exporting", "engine.lessons", "engine.api.forms"}),
    ],
)
def test_a_page_does_not_load_what_only_other_pages_need(widget, unneeded):
    program = f"import sys, pages.widgets.{widget}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    assert not unneeded.intersection(loaded)
