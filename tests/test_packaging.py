"""The built wheel holds the whole product, under one name, and works away from the checkout."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.browser.conftest import PATIENCE_SECONDS, serve

ROOT = Path(__file__).parents[1]
PRODUCT = ["app.py", "engine", "pages", "data", ".streamlit"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in [*PRODUCT, "pyproject.toml", "setup.py", "requirements.txt", "README.md"]:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, source)
    # With no --wheel, it is built from the source distribution, which thus has to be whole too.
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    target = tmp_path_factory.mktemp("installed")
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", target]
    subprocess.run([*install, wheel], check=True, capture_output=True)
    return target


def elements_of(url, page):
    """What the server draws for a browser that opens the page."""
    with connect(f"{url.replace('http', 'ws')}/_stcore/stream", max_size=None, proxy=None) as socket:
        socket.send(BackMsg(rerun_script={"page_name": page}).SerializeToString())
        while not (message := ForwardMsg.FromString(socket.recv(2 * PATIENCE_SECONDS))).HasField("script_finished"):
            yield message.delta.new_element


def packages_loaded(log):
    """The top-level names of the product's modules, from Python's report of each import."""
    return set(re.findall(r"\| +(scalescope|engine|pages)\b", log.read_text()))


def test_the_wheel_holds_every_file_of_the_product_and_nothing_else(wheel):
    files = [path for name in PRODUCT for path in [ROOT / name, *(ROOT / name).rglob("*")] if path.is_file()]
    expected = {f"scalescope/{path.relative_to(ROOT).as_posix()}" for path in files if path.suffix != ".pyc"}
    expected |= {"scalescope/__init__.py", "scalescope/py.typed"}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


def test_the_installed_command_runs_a_preset_from_any_folder(installed, tmp_path):
    command = [installed / "bin" / "scalescope", "run", "gpu-preemption", "--json"]
    output = subprocess.check_output(command, cwd=tmp_path, env={"PYTHONPATH": str(installed)})
    assert json.loads(output)["summary"]["preempted"] == 100


def test_importing_the_installed_package_and_running_a_preset_loads_no_heavy_library(installed, tmp_path):
    program = "import sys, scalescope; scalescope.simulate('gpu-preemption').summary(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env={"PYTHONPATH": str(installed)})
    assert not {b"pandas", b"plotly", b"typer"}.intersection(loaded.split())


def test_mypy_sees_the_types_of_the_installed_package(installed, tmp_path):
    program = "import scalescope\nscalescope.simulate('a').table('pods')\nscalescope.sweep('a', seeds='2')\n"
    # Only the interface is followed, since the whole package with its libraries would take a minute.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nstrict = true\nfollow_imports = skip\nfollow_imports_for_stubs = true\n"
        "[mypy-contextlib,scalescope,scalescope.engine,scalescope.engine.python.*]\n"
        "follow_imports = silent\n"
    )
    command, environment = [sys.executable, "-m", "mypy", "-c", program], {"PYTHONPATH": str(installed)}
    found = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert re.findall(r"<string>:(\d): error: .*\[(.*)\]", found) == [("2", "arg-type"), ("3", "arg-type")]


def test_the_example_notebook_stores_no_output_and_runs_in_a_kernel(installed, tmp_path, monkeypatch):
    notebook = nbformat.read(ROOT / "docs/examples/capacity.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    monkeypatch.setenv("PYTHONPATH", str(installed))
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    NotebookClient(notebook, timeout=4 * PATIENCE_SECONDS).execute(cwd=ROOT / "docs/examples")
    shown = [cell.outputs[-1].data for cell in cells]
    assert sum("<iframe" in each.get("text/html", "") for each in shown) == 1
    assert sum("application/vnd.plotly.v1+json" in each for each in shown) == 1
    assert any("Recommended" in each.get("text/html", "") for each in shown)


def test_installed_pages_and_their_workers_use_the_installed_engine(installed, tmp_path):
    program = """
import time
import scalescope.engine
from scalescope.pages.widgets import state
from scalescope.engine.api.runs import LongRun, Tasks
assert state.Scenario is scalescope.engine.Scenario
long_run = LongRun(scalescope.engine.load_scenario("gpu-preemption"), Tasks(), "run")
while long_run.task.is_active:
    time.sleep(0.05)
assert long_run.is_finished and long_run.task.work.__module__.startswith("scalescope.engine")
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env={"PYTHONPATH": str(installed)}, check=True)


def test_the_installed_dashboard_serves_every_page_with_one_copy_of_each_module(installed, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(installed))
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    with serve(tmp_path / "log", program=[installed / "bin" / "scalescope"], folder=tmp_path) as url:
        for page in [*(path.stem for path in ROOT.glob("pages/[a-z]*.py")), ""]:
            elements = list(elements_of(url, page))
            assert [each.exception.message for each in elements if each.HasField("exception")] == []
            # The Live page shows a real cluster, so it has no scenario's controls.
            wanted = "scalescope watch" if page == "live" else "Undo"
            assert any(wanted in each.button.label + each.code.code_text for each in elements)
    assert packages_loaded(tmp_path / "log") == {"scalescope"}


def test_a_deep_link_to_a_cold_checkout_loads_one_copy_of_each_module(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    with serve(tmp_path / "log", through_streamlit=True) as url:
        assert "Pin as baseline" in [each.button.label for each in elements_of(url, "compare")]
    assert packages_loaded(tmp_path / "log") == {"engine", "pages"}
