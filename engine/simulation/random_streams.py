"""Seeded generators. Each user of chance has its own, so that changing one leaves the others' draws alone."""

import math
import random


def generator(seed: int, purpose: str, name: str = "") -> random.Random:
    # A string seed goes through SHA-512, so it gives the same draws on every machine.
    return random.Random(f"{seed}/{purpose}/{name}")


def lognormal(draw: random.Random, mean: float, stddev: float) -> float:
    """With the mean and standard deviation of the result, not of its logarithm."""
    variance = math.log1p((stddev / mean) ** 2)
    return draw.lognormvariate(math.log(mean) - variance / 2, math.sqrt(variance))
