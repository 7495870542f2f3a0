"""Jobs of their own shapes, under kube-scheduler alone and behind Kueue:  python -m tests.benchmarks.own_shapes

It takes the CPU time of whole commands.
"""

import json
import tempfile
from pathlib import Path

from tests.benchmarks.loads import own_shapes
from tests.benchmarks.measuring import measure, tell
from tests.benchmarks.speed import HERE, command

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, has_kueue in (("kube-scheduler", False), ("Kueue", True)):
            files = {size: Path(folder, f"{size}.json") for size in (0.1, 1)}
            for size, file in files.items():
                file.write_text(json.dumps(own_shapes(size, has_kueue=has_kueue)))
            tenth, whole, bare = measure(command(files[0.1]), command(files[1]), [HERE / "bare_simpy.py"])
            ratio, growth = whole.seconds / bare.seconds, whole.seconds / tenth.seconds
            tell(
                f"{name}, size 1",
                f"{whole}; {ratio:.1f} times bare SimPy's {bare.seconds:.2f} s",
                "8 times",
                ratio <= 8,
            )
            tell(f"{name}, size 1 against 0.1", f"{growth:.1f} times the time", "15 times", growth <= 15)
