"""Jobs of their own shapes under kube-scheduler and Kueue:  python -m tests.benchmarks.own_shapes [LOAD]...

It takes the CPU time of whole commands. The loads are `kube-scheduler` alone, Kueue with one `flat` cohort or a `tree`
of them, and YuniKorn's trace as it is once `switched` to Kueue, which admits pod by pod and reclaims by preemption.
"""

import json
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

from engine.scenario.checks.validation import from_data, to_data
from engine.scenario.editing.switching.switch import switched
from tests.benchmarks.loads import own_shapes
from tests.benchmarks.measuring import measure, tell
from tests.benchmarks.speed import HERE, command


def flat(size):
    return json.loads(re.sub(r"root\.org\d\.", "root.", json.dumps(own_shapes(size, has_kueue=True))))


def switched_from_yunikorn(size):
    data = own_shapes(size, has_kueue=True)
    _, *queues = data["scheduler"]["queues"]
    queues = [{"path": queue["path"], "guaranteed": {"cpu": queue["nominal_quota"]["cpu"]}} for queue in queues]
    yunikorn = from_data(data | {"admission": {}, "scheduler": {"queues": queues}})
    return to_data(switched(yunikorn, "admission.kind", "kueue").scenario)


LOADS = {
    "kube-scheduler": partial(own_shapes, has_kueue=False),
    "flat": flat,
    "tree": partial(own_shapes, has_kueue=True),
    "switched": switched_from_yunikorn,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or LOADS:
            files = {size: Path(folder, f"{size}.json") for size in (0.1, 1)}
            for size, file in files.items():
                file.write_text(json.dumps(LOADS[name](size)))
            tenth, bare, whole = measure(command(files[0.1]), [HERE / "bare_simpy.py"], command(files[1]))
            ratio, growth = whole.seconds / bare.seconds, whole.seconds / tenth.seconds
            figure = f"{whole}; {ratio:.1f} times bare SimPy's {bare.seconds:.2f} s"
            tell(f"trace, {name}, size 1", figure, "8 times", ratio <= 8)
            tell(f"trace, {name}, size 1 against 0.1", f"{growth:.1f} times the time", "15 times", growth <= 15)
