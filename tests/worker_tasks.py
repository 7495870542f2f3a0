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


def makes_a_list(length):
    yield os.getpid()
    return list(range(length))


def pair_with(held, other):
    return held, other


def pair_with_nothing(held):
    return held, None


def each_times(held, factor):
    yield from (each * factor for each in held)


def refuses_at_once(held, _):
    raise refuse("pools[0]", "There is none.", ("pools", 0))


def refuses_to_say(held, _):
    yield len(held)
    refuses_at_once(held, None)


def never_ends(held, _):
    yield "begun"
    while True:
        time.sleep(0.01)


def dies(held, _):
    os._exit(9)
