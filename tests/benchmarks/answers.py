"""CPU time of the slowest answer on each preset, and of its chart by reason:  python -m tests.benchmarks.answers"""

from functools import partial
from time import process_time
from timeit import timeit

from engine import load_scenario, preset_names, simulate
from engine.analysis.answers import Explainer
from engine.analysis.answers.history import read_waits
from tests.benchmarks.measuring import tell

MOMENTS = 5


def seconds(work):
    return timeit(work, timer=process_time, number=1)


def answer(run, about, name, time):
    """From a fresh replay, as after a jump backwards."""
    return getattr(Explainer(run), about)(*name, time)


if __name__ == "__main__":
    for preset in preset_names():
        run = simulate(load_scenario(preset))
        subjects = [("queue", ["root"]), ("instant", []), *(("pool", [pool.name]) for pool in run.scenario.pools)]
        times = [run.end * step // MOMENTS for step in range(1, MOMENTS + 1)]
        slowest = max(seconds(partial(answer, run, *subject, time)) for subject in subjects for time in times)
        figure = f"{slowest:.2f} s; by reason {seconds(partial(read_waits, run)):.2f} s"
        tell(f"why {preset}", figure, "1 s", slowest <= 1)
