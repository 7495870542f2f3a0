"""The yardstick: 100,000 SimPy processes that each wait for an arrival time and then a runtime."""

import random

import simpy


def ask(environment, arrival, runtime):
    yield environment.timeout(arrival)
    yield environment.timeout(runtime)


if __name__ == "__main__":
    draw, environment = random.Random(0), simpy.Environment()
    for _ in range(100_000):
        environment.process(ask(environment, draw.uniform(0, 21_600), draw.randint(300, 900)))
    environment.run()
