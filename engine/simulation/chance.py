"""Seeded generators. Each user of chance has its own, so that changing one leaves the others' draws alone."""

import random


def generator(seed: int, purpose: str, name: str = "") -> random.Random:
    # A string seed goes through SHA-512, so it gives the same draws on every machine.
    return random.Random(f"{seed}/{purpose}/{name}")
