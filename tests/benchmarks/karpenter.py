"""One NodePool that may buy every AWS type:  python -m tests.benchmarks.karpenter

It takes the CPU time of whole commands.
"""

import json
import tempfile
from pathlib import Path

from tests.benchmarks.loads import karpenter
from tests.benchmarks.measuring import measure, tell
from tests.benchmarks.speed import HERE, command

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        files = {size: Path(folder, f"{size}.json") for size in (1, 10)}
        for size, file in files.items():
            file.write_text(json.dumps(karpenter(size)))
        whole, bare = measure(command(files[1]), [HERE / "bare_simpy.py"], times=2)
        ratio = whole.seconds / bare.seconds
        figure = f"{whole}; {ratio:.1f} times bare SimPy's {bare.seconds:.2f} s"
        tell("karpenter, size 1", figure, "3 times", ratio <= 3)
        [tenfold] = measure(command(files[10]))
        growth = tenfold.seconds / whole.seconds
        tell("karpenter, size 10 against 1", f"{tenfold}; {growth:.1f} times the time", "12 times", growth <= 12)
