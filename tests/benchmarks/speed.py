"""CPU time and peak memory of the whole `run` command:  python -m tests.benchmarks.speed"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from engine import preset_names
from tests.benchmarks.loads import load

RUSAGE_BYTES = 1 if sys.platform == "darwin" else 1024


def measure(label, source):
    process = subprocess.Popen([sys.executable, "-m", "engine", "run", source, "--json"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    print(f"{label:<24}{usage.ru_utime + usage.ru_stime:6.1f} s{usage.ru_maxrss * RUSAGE_BYTES / 1e6:7.0f} MB")


if __name__ == "__main__":
    for preset in preset_names():
        measure(preset, preset)
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("queues", "ray"):
            file = Path(folder, f"{kind}.json")
            file.write_text(json.dumps(load(kind)))
            measure(f"100,000 asks, {kind}", str(file))
