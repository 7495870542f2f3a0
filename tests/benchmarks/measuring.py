"""CPU time and peak memory of a whole process, and a line for each target."""

import os
import subprocess
import sys
from typing import NamedTuple

_RUSAGE_BYTES = 1 if sys.platform == "darwin" else 1024


class Use(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def measure(*commands, times=1, status=0):
    """The least of so many runs of each. They take turns, so that a drift in the machine's speed meets all alike."""
    rounds = [[_run_python(command, status) for command in commands] for _ in range(times)]
    return [min(uses) for uses in zip(*rounds, strict=True)]


def _run_python(arguments, expected):
    # As in an installed copy, modules are compiled once.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, **streams)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != expected:
        sys.exit(f"This failed: python {' '.join(map(str, arguments))}")
    return Use(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RUSAGE_BYTES / 1e6, output)


def tell(work, figure, target, holds):
    print(f"{work:<42}{figure:<58}{target:<22}{'holds' if holds else 'MISSED'}", flush=True)
