"""Runs one generator function in a process of its own, for the dashboard's long work.

It reads a line of JSON that names the function and its argument, and writes a line for each result. It ends, with any
processes that it started, as soon as its standard input closes: on a cancel, or because the server is gone.
"""

import json
import multiprocessing
import os
import signal
import sys
from importlib import import_module
from threading import Thread

from .notation.errors import ScenarioError
from .process import collect_garbage_seldom

_NICENESS = 10
"""The server comes first, so that pages answer while workers fill every core."""


def _end_with_input() -> None:
    # Not sys.stdin, whose lock a forked child would inherit while it is held.
    while os.read(0, 1):
        pass
    for child in multiprocessing.active_children():
        child.kill()
        child.join()
    os._exit(1)


def main() -> None:
    collect_garbage_seldom()
    if sys.platform != "win32":
        os.nice(_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, whose end closes the input.
    order = json.loads(sys.stdin.buffer.readline())
    Thread(target=_end_with_input, daemon=True).start()
    results, sys.stdout = sys.stdout, sys.stderr
    function = getattr(import_module(order["module"]), order["function"])
    try:
        for result in function(order["argument"]):
            print(json.dumps({"result": result}), file=results, flush=True)
    except ScenarioError as error:
        print(json.dumps({"refusal": str(error)}), file=results, flush=True)


if __name__ == "__main__":
    main()
