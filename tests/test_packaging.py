"""The built wheel holds the whole product, under one name, and works away from the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PRODUCT = ["app.py", "engine", "pages", "data", ".streamlit"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in [*PRODUCT, "pyproject.toml", "requirements.txt", "README.md"]:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_of_the_product_and_nothing_else(wheel):
    files = [path for name in PRODUCT for path in [ROOT / name, *(ROOT / name).rglob("*")] if path.is_file()]
    expected = {f"scalescope/{path.relative_to(ROOT).as_posix()}" for path in files if path.suffix != ".pyc"}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


def test_the_installed_command_runs_a_preset_from_any_folder(wheel, tmp_path):
    target = tmp_path / "installed"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", target, wheel]
    subprocess.run(install, check=True, capture_output=True)
    command = [target / "bin" / "scalescope", "run", "gpu-preemption", "--json"]
    output = subprocess.check_output(command, cwd=tmp_path, env={"PYTHONPATH": str(target)})
    assert json.loads(output)["summary"]["preempted"] == 100
