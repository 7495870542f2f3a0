"""`why --queue root` with fixes, when hundreds of pods wait:  python -m tests.benchmarks.crowded_fixes [TIME]...

It takes the CPU time of whole commands on the trace at size 0.1, by default at its end and at 12h.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.loads import trace
from tests.benchmarks.measuring import measure, tell
from tests.benchmarks.speed import command

STAMPING = """
import time, typer
from engine.cli import main
typer.echo = lambda text, err=False: print(f"{time.process_time():.2f} {text!r}")
try:
    main()
finally:
    typer.echo("")
"""
"""The command, with the CPU time so far before each thing that it prints."""


def times_of_output(file, at):
    arguments = [sys.executable, "-c", STAMPING, "why", file, "--queue", "root", "--at", at]
    lines = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.splitlines()
    answer, fixes = ([float(line.split()[0]) for line in lines if re.search(sign, line)] for sign in ("Why", "--set"))
    return answer[0], fixes, float(lines[-1].split()[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "trace.json")
        file.write_text(json.dumps(trace(0.1)))
        [run] = measure(command(file))
        for at in sys.argv[1:] or ("1d", "12h"):
            answer, fixes, whole = times_of_output(file, at)
            rows = [("the answer", answer, 1.5), ("the first fix", min(fixes, default=float("inf")), 15)]
            for what, seconds, most in [*rows, (f"all {len(fixes)} fixes", whole, 15)]:
                figure = f"{seconds:.1f} s; {seconds / run.seconds:.1f} times a run's {run.seconds:.2f} s"
                tell(f"why at {at}, {what}", figure, f"{most} times", seconds <= most * run.seconds)
