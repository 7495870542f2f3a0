import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.kubernetes_cluster.control_plane import ControlPlane, check_programs


@pytest.fixture(scope="module")
def control_plane(tmp_path_factory):
    """An empty cluster. Each module starts the scheduler itself, with the configuration that it needs."""
    check_programs()
    with ControlPlane(tmp_path_factory.mktemp("kubernetes")) as plane:
        plane.start_api_server()
        yield plane


def _needs_recording(item):
    return "recording_of_waves" in item.fixturenames


def pytest_collection_modifyitems(items):
    items.sort(key=_needs_recording)


@pytest.fixture(scope="session", autouse=True)
def _recorder(request, tmp_path_factory):
    """The recording takes over five minutes, so it is made beside the other tests, and its own come last."""
    if not any(map(_needs_recording, request.session.items)):
        yield None
        return
    check_programs()
    path = tmp_path_factory.mktemp("backtest") / "waves.jsonl"
    command = [sys.executable, "-m", "tests.kubernetes_cluster.recorded_work", path]
    command += ["--seed", os.environ.get("SEED", "1")]
    with (
        path.with_suffix(".log").open("w") as log,
        subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=log) as process,
    ):
        os.nice(5)  # The recorded scheduler goes first, as it would on a machine of its own.
        yield process, path
        process.terminate()


@pytest.fixture(scope="session")
def recording_of_waves(_recorder):
    process, path = _recorder
    assert process.wait(timeout=900) == 0, path.with_suffix(".log").read_text()
    return path
