"""Work for the background tests. A worker process has to be able to import it."""

import multiprocessing
import os
import time

from engine.notation.errors import refuse


def count(to):
    print("Stray output must not be taken for a result.")
    yield from range(to)


def refuses(_):
    yield "first"
    raise refuse("pools", "There is none.")


def breaks(_):
    yield 1 / 0


def starts_a_child(_):
    child = multiprocessing.Process(target=time.sleep, args=(600,))
    child.start()
    yield [os.getpid(), child.pid]
    child.join()
