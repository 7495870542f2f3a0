"""Settings for a whole process, which only its entry point may change."""

import atexit
import gc
import os

_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000
_USUAL_THRESHOLD = gc.get_threshold()[0]


def spare_libraries_idle_work() -> None:
    """Call it before they load."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # It would look through every installed package.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread on each core, which nothing uses.


def collect_garbage_seldom() -> None:
    """A run makes millions of objects and keeps most. Python's usual pace would walk through them again and again."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # The collections at exit would do so too.


def collect_garbage_as_usual() -> None:
    """For a command that runs for days, and keeps little."""
    gc.set_threshold(_USUAL_THRESHOLD)
