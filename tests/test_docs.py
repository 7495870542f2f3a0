"""The manual's examples run, its links lead somewhere, and its reference page matches the model."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import engine
from docs.write_reference import PAGE, reference
from engine.analysis.expectations import check
from engine.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(language):
    return [block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


def test_the_reference_page_is_what_make_docs_would_write():
    assert PAGE.read_text() == reference()


@pytest.mark.parametrize("example", [block for block in blocks("yaml") if "expect:" in block], ids=lambda _: "")
def test_a_scenario_in_the_manual_holds_its_expectations(example):
    assert check(engine.parse_scenario(example)) == []


@pytest.mark.parametrize("command", re.findall(r"^scalescope (\w[^#\n]*)", "".join(blocks("sh")), re.MULTILINE))
def test_a_command_in_the_manual_succeeds(command, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs/examples", tmp_path / "examples"))
    assert CliRunner().invoke(app, shlex.split(command)).exit_code == 0


def test_the_python_page_names_the_whole_interface():
    assert [name for name in engine.__all__ if f"| `{name}" not in (ROOT / "docs/python.md").read_text()] == []


@pytest.mark.parametrize("example", blocks("python"), ids=lambda _: "")
def test_a_python_example_in_the_manual_holds(example, monkeypatch):
    monkeypatch.chdir(ROOT / "docs/examples")
    exec(example.replace("import scalescope", "import engine as scalescope"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_to_sections_lead_to_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text())
    assert [(file, name) for file, name in links if name not in anchors(page.parent / (file or page.name))] == []
