"""Runs a sweep on an existing Ray cluster, as one job that brings the engine with it and leaves nothing behind."""

import logging
import shutil
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from ...notation.errors import quote, refuse
from ...shipped_data import DATA
from .running import Runner, as_finished

_PACKAGE = "scalescope_sweep"
"""The engine's name on the workers. It is unusual, so that no release installed there is used by mistake."""
_CONNECT_SECONDS = 5


@contextmanager
def ray_cluster(address: str) -> Iterator[Runner]:
    """Leaving it ends the job, and Ray then ends its tasks and workers."""
    try:
        import ray
    except ImportError:
        raise refuse("", "Ray is not installed. Install the ray extra: pip install 'scalescope[ray]'.") from None
    _check_address(address)

    # Ray sends a local function as code. It would send another by the name of a module that the workers lack.
    def work(scenario: str, planned: str) -> Any:
        return import_module(f"{_PACKAGE}.engine.analysis.sweeps.one_run").run_one(scenario, planned)

    def runner(scenario: str, planned_runs: Iterable[str]) -> Iterator[str]:
        task, stored = ray.remote(num_cpus=1)(work), ray.put(scenario)
        try:
            yield from as_finished(lambda planned: task.remote(stored, planned).future(), planned_runs, cores)
        except ray.exceptions.RayError as error:
            cause = str(getattr(error, "cause", None) or error).strip().splitlines()[-1]
            remedy = "Its workers need this Python version and Scalescope's dependencies"
            raise refuse("", f"The Ray cluster could not complete a run: {cause}. {remedy}.") from None

    def cores() -> int:
        """No more tasks than this are submitted at once, or the cluster's autoscaler would buy nodes for them."""
        return max(int(ray.cluster_resources().get("CPU", 0)), 1)

    with TemporaryDirectory() as folder:
        try:
            environment = {"py_modules": [str(_copy_engine(Path(folder, _PACKAGE)))]}
            try:
                ray.init(address, runtime_env=environment, log_to_driver=False, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError, ValueError, ImportError, ray.exceptions.RayError) as error:
                raise refuse("", f"Ray could not join the cluster at {address}: {error}") from None
            yield runner
        finally:
            ray.shutdown()


def _check_address(address: str) -> None:
    """Ray itself would try a dead address for minutes, and would start a cluster of its own for "local"."""
    if address == "auto":
        return
    try:
        parts = urlsplit(address if address.startswith("ray://") else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port):
        raise refuse("", f"{quote(address)} is not a Ray address. Use auto, HOST:6379 or ray://HOST:10001.")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except OSError as error:
        raise refuse("", f"Nothing answers at {address} ({error}). Check the address, and that Ray is up.") from None


def _copy_engine(package: Path) -> Path:
    """The engine finds its data beside itself, in a checkout and in an installed package alike."""
    for folder in (DATA, DATA.with_name("engine")):
        shutil.copytree(folder, package / folder.name, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "__init__.py").touch()
    return package
