"""The `watch` command with its dashboard, as a person starts it."""

import os
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from tests.browser.conftest import PATIENCE_SECONDS, ROOT, free_port, is_listening


@contextmanager
def watch_with_dashboard(kubeconfig, recording, **variables):
    """Gives the process and the dashboard's address. What they print goes to a .log beside the recording."""
    port, log = free_port(), recording.with_suffix(".log")
    command = [sys.executable, "-m", "engine", "watch", "-o", recording, "--no-browser", f"--port={port}"]
    environment = os.environ | {"KUBECONFIG": str(kubeconfig), "no_proxy": "127.0.0.1"} | variables
    with log.open("w") as output:
        watch = psutil.Popen(command, cwd=ROOT, env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 2 * PATIENCE_SECONDS
        while not is_listening(port):
            assert watch.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield watch, f"http://127.0.0.1:{port}"
    finally:
        with suppress(psutil.NoSuchProcess):
            watch.terminate()
            watch.wait(PATIENCE_SECONDS)
